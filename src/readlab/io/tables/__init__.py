"""Reading and writing tables. A file's extension picks its format."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa

from readlab.errors import ReadlabError
from readlab.io.files import atomic, check_size
from readlab.io.places import located
from readlab.io.tables.cells import Cells
from readlab.io.tables.formulas import protected, unprotected

WRITTEN = (".csv", ".tsv", ".parquet", ".xlsx")
_R_DATA = (".rds", ".rda", ".rdata")
SUFFIXES = (*WRITTEN, ".xls", ".xlsm", ".xlsb", ".ods", *_R_DATA)
# A zip archive, and Excel's older container. Data Viewer names plain text .xls.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_cells(
    path: Path,
    encoding: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> Cells:
    """A table whose rows know their lines, before its columns are given types."""
    if decimal not in (None, ".", ","):
        raise ReadlabError(f"The decimal mark is '.' or ',', and not {decimal!r}.")
    check_size(path)
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(4)
    # Each format's libraries are slow to import.
    with naming(path):
        if start in _WORKBOOK_STARTS:
            from readlab.io.tables.workbook import read_workbook

            return replace(read_workbook(path, sheet), decimal=decimal)
        if suffix in _R_DATA:
            from readlab.io.tables.r_data import read_r_data

            return Cells(located(read_r_data(path, encoding, sheet), f"{path}, row"), None)
        if suffix == ".parquet":
            with path.open("rb") as file:
                table = pd.read_parquet(file)
            table = table.reset_index(drop=not all(table.index.names))
            return Cells(located(table, f"{path}, row"), None)
        from readlab.io.tables.delimited import read_delimited

        return replace(read_delimited(path, encoding, delimiter), decimal=decimal)


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Put a file's name, or a pattern, before any message that names no such file."""
    try:
        yield
    except (pa.ArrowException, ReadlabError) as error:
        named = re.split(r"[*?\[]", str(source))[0] in str(error)
        raise ReadlabError(str(error) if named else f"Cannot read {source}: {error}") from error


def check_output(path: Path) -> None:
    """Refuse a path that `write_table` would refuse, before any long work."""
    if path.suffix.lower() not in WRITTEN:
        raise ReadlabError(f"Cannot write {path}: its name must end in {', '.join(WRITTEN)}.")
    if path.is_dir():
        raise ReadlabError(f"Cannot write {path}: it is a folder.")


def write_table(table: pd.DataFrame, path: str | Path, float_format: str | None = None) -> None:
    """Write the whole table or nothing, as .csv or .tsv in UTF-8, .parquet or .xlsx.

    `float_format`, such as "%.10g", rounds the numbers of a .csv or .tsv.
    """
    path = Path(path)
    check_output(path)
    suffix = path.suffix.lower()
    with atomic(path) as partial:
        if suffix == ".parquet":
            table.to_parquet(partial, index=False)
        elif suffix == ".xlsx":
            from readlab.io.tables.workbook import write_workbook

            write_workbook(table, partial)
        else:
            with partial.open("w", encoding="utf-8", newline="") as file:
                _to_csv(table, file, "\t" if suffix == ".tsv" else ",", float_format)


def csv_text(table: pd.DataFrame, float_format: str | None = None) -> str:
    """What `write_table` writes to a .csv."""
    _to_csv(table, text := io.StringIO(), ",", float_format)
    return text.getvalue()


def _to_csv(table: pd.DataFrame, file: TextIO, delimiter: str, float_format: str | None) -> None:
    protected(table).to_csv(
        file, sep=delimiter, index=False, lineterminator="\n", float_format=float_format
    )


def read_own_csv(path: Path | TextIO, text: Iterable[str] = ()) -> pd.DataFrame:
    """A .csv that readlab wrote. Only empty cells are missing, and the columns `text` stay text."""
    types = dict.fromkeys(text, "str")
    table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    return unprotected(table)
