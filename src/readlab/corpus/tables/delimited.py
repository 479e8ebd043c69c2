"""Delimited text as people save it, read into named columns of text."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from readlab.errors import ReadlabError
from readlab.files import read_text

SAMPLE_LINES = 100
# A tab-separated cell that opens with a quotation mark, yet is no quoted cell.
_LITERAL_QUOTE = re.compile(r'"(?<![^\t\n]")(?!(?:[^"\n]|"")*"(?:\t|$))', re.MULTILINE)


def read_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """The cells below the header, without empty rows and R's row names; and the delimiter."""
    text = read_text(path)
    sample = text[: SAMPLE_LINES * 10_000].split("\n")[:SAMPLE_LINES]
    dialect = Detector().detect("\n".join(sample), delimiters=list(",;\t|"), method="consistency")
    delimiter = (dialect and dialect.delimiter) or ","
    quoted = delimiter != "\t" or not _LITERAL_QUOTE.search(text)
    quote = '"' if quoted else None
    header_line, names = _header(
        [next(csv.reader([line], delimiter=delimiter, quotechar=quote)) for line in sample]
    )

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(delimiter + " \t") else "skip"

    positions = [str(position) for position in range(len(names))]
    cells = pyarrow.csv.read_csv(
        io.BytesIO(text.encode() + b"\n"),
        pyarrow.csv.ReadOptions(use_threads=False, skip_rows=header_line, column_names=positions),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quote or False,
            newlines_in_values=True,
            invalid_row_handler=skip_if_blank,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
    ).to_pandas()
    return _named(cells, names), delimiter


def _header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The header's line number and names. A title above it fills fewer cells than it does."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise ReadlabError("it is empty.")
    needed = max(max(filled) - 1, min(max(filled), 2))
    line = next((line for line, count in enumerate(filled) if count >= needed), 0)
    names = [name.strip() for name in rows[line]]
    below = [row for row in rows[line + 1 :] if any(row)]
    if below and all(len(row) == len(names) + 1 for row in below):
        # Either lines end in a delimiter, or R wrote row names and no name above them.
        names = ["", *names] if any(row[-1] for row in below) else [*names, ""]
    return line + 1, names


def _named(cells: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise ReadlabError(f"two columns are named {repeated[0]!r}.")
    columns = {}
    for position, name in enumerate(names):
        column = cells.iloc[:, position].str.strip()
        if name:
            columns[name] = column
        elif position > 0 and column.ne("").any():
            raise ReadlabError(f"column {position + 1} has values but no name in the header.")
    table = pd.DataFrame(columns, copy=False)
    return table[table.ne("").any(axis="columns")].reset_index(drop=True)
