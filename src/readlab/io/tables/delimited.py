"""Delimited text as people save it, read into named columns of text."""

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Detector

from readlab.errors import ReadlabError
from readlab.io.files import read_text
from readlab.io.places import located
from readlab.io.tables.cells import Cells
from readlab.io.tables.formulas import unprotected
from readlab.io.tables.header import SAMPLE_ROWS, find_header, named

# A tab-separated cell that opens with a quotation mark, yet is no quoted cell.
_LITERAL_QUOTE = re.compile(r'"(?<![^\t\n]")(?!(?:[^"\n]|"")*"(?:\t|$))', re.MULTILINE)
_QUOTED_CELL = re.compile(r'"(?<![^\t\n]")([^"\t\n;]+)"(?![^\t\n])')
_BARE_COMMA = re.compile(r'(?<![^\t\n])[^"\t\n,]*+,')
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def read_delimited(path: Path, encoding: str | None, delimiter: str | None) -> Cells:
    """The cells below the header."""
    text = read_text(path, encoding).rstrip("\n") + "\n"
    if text.startswith('"'):
        # R's write.table quotes its header, and puts a backslash before a cell's quotation mark.
        text = text.replace('\\"', '""')
    sample = text[: SAMPLE_ROWS * 10_000].split("\n")[:SAMPLE_ROWS]
    delimiter = _named(delimiter) if delimiter else _detected(sample)
    quote = None if delimiter == "\t" and _quotes_are_text(text, sample) else '"'
    header_line, names = find_header(
        [next(csv.reader([line], delimiter=delimiter, quotechar=quote)) for line in sample]
    )
    if quote and '"' in text and '"' not in sample[header_line - 1]:
        _refuse_half_quoted(text, delimiter, sum(len(line) + 1 for line in sample[:header_line]))
    dialect = {"delimiter": delimiter, "quote_char": quote or False}
    cells, lines = _parsed(text, header_line, len(names), dialect)
    has_apostrophes = "'" in text
    del text
    columns = cells.columns
    if not quote and all(name[0] == name[-1] == '"' for name in names if name):
        # This program quotes all text, and does nothing about the marks within it.
        names = [name[1:-1] for name in names]
        columns = [pc.replace_substring_regex(column, '^"(.*)"$', r"\1") for column in columns]
    trimmed = pa.table(list(map(pc.utf8_trim_whitespace, columns)), cells.column_names)
    table = named(located(trimmed.to_pandas(), f"{path}, line", lines), names)
    return Cells(unprotected(table) if has_apostrophes else table, delimiter)


def _refuse_half_quoted(text: str, delimiter: str, start: int) -> None:
    """A CSV reader would take the marks off a bare cell such as `"Stop" he said`."""
    edge = re.escape(delimiter) + r"\n"
    sound = rf'(?:[^"]++|(?<=[^{edge}])"|"(?:[^"]++|"")*+" *(?=[{edge}]))*+(?="[^"\n]*")'
    if match := re.compile(sound).match(text, start):
        line = text.count("\n", 0, match.end()) + 1
        raise ReadlabError(
            f"line {line} has a cell that begins with a quotation. In CSV, "
            '"Stop" he said is written """Stop"" he said".'
        )


def _parsed(
    text: str, header_line: int, width: int, dialect: dict[str, Any]
) -> tuple[pa.Table, np.ndarray]:
    """The rows below the header, and the line on which each begins."""
    skipped: list[pyarrow.csv.InvalidRow] = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        skipped.append(row)
        return "error" if row.text.strip(dialect["delimiter"] + " \t") else "skip"

    positions = [str(position) for position in range(width)]
    # pyarrow wants at least one line, which may be empty.
    content = text.encode() + b"\n" * (text.count("\n") == header_line)
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                use_threads=False, skip_rows=header_line, column_names=positions
            ),
            pyarrow.csv.ParseOptions(
                **dialect,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if not skipped:
            raise
        row = skipped[-1]
        start = text.find("\n" + row.text.rstrip("\n") + "\n")
        line = text.count("\n", 0, start + 1) + 1 if start >= 0 else row.number
        raise ReadlabError(
            f"line {line} has {row.actual_columns} cells, and the header has {width}. If cells "
            f"are not separated by {dialect['delimiter']!r}, name the mark, as in `delimiter: tab`."
        ) from None
    lines = np.arange(len(cells) + len(skipped)) + header_line + 1
    lines = np.delete(lines, [row.number - header_line - 1 for row in skipped])
    if dialect["quote_char"] and '"' in text:
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in cells.columns)
        lines += np.cumsum(breaks) - breaks
        if len(cells) and cells.columns[-1][-1].as_py().endswith("\n") and text[-2] != '"':
            raise ReadlabError(f"line {lines[-1]} has a quotation mark that is never closed.")
    return cells, lines


def _named(delimiter: str) -> str:
    mark = _NAMED_DELIMITERS.get(delimiter, delimiter)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise ReadlabError(f"the delimiter is one mark, tab or space, and not {delimiter!r}.")
    return mark


def _detected(sample: list[str]) -> str:
    # Bars and spaces are common within cells, so they count only where the header has no other.
    marks = ",;\t" if re.search(r"[,;\t]", sample[0]) else ",;\t| "
    dialect = Detector().detect("\n".join(sample), delimiters=list(marks), method="consistency")
    return (dialect and dialect.delimiter) or ","


def _quotes_are_text(text: str, sample: list[str]) -> bool:
    """Whether a tab-separated file's quotation marks belong to its words."""
    seldom = '"' not in sample[0] and sum('"' in line for line in sample) < len(sample) / 2
    if _LITERAL_QUOTE.search(text):
        return True
    # Unless it quotes all text, a program quotes no plain cell, and all with a comma or none.
    quoted = _QUOTED_CELL.findall(text) if seldom else []
    return any("," not in cell for cell in quoted) or bool(quoted and _BARE_COMMA.search(text))
