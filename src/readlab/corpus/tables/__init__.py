"""Reading and writing tables. A file's extension picks its format."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from readlab.corpus.tables.cells import typed
from readlab.errors import ReadlabError
from readlab.files import atomic

SUFFIXES = (".csv", ".tsv", ".parquet")


def read_table(path: str | Path) -> pd.DataFrame:
    """A Parquet file, or delimited text as people save it (see docs/files.md)."""
    from readlab.corpus.tables.delimited import read_cells  # slow to import, and only for reading

    path = Path(path)
    try:
        if path.suffix.lower() == ".parquet":
            with path.open("rb") as file:
                return pd.read_parquet(file)
        cells, delimiter = read_cells(path)
        return pd.DataFrame({name: typed(cells[name], delimiter) for name in cells}, copy=False)
    except (pa.ArrowException, ReadlabError) as error:
        raise ReadlabError(f"Cannot read the table {path}: {error}") from error


def check_output(path: Path) -> None:
    """Refuse a path that `write_table` would refuse, before any long work."""
    if path.suffix.lower() not in SUFFIXES:
        raise ReadlabError(f"Cannot write {path}: its name must end in {', '.join(SUFFIXES)}.")
    if path.is_dir():
        raise ReadlabError(f"Cannot write {path}: it is a folder.")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write the whole table or nothing. Text formats are UTF-8."""
    check_output(path)
    suffix = path.suffix.lower()
    with atomic(path) as partial:
        if suffix == ".parquet":
            table.to_parquet(partial, index=False)
        else:
            separator = "\t" if suffix == ".tsv" else ","
            table.to_csv(partial, sep=separator, index=False, lineterminator="\n")
