"""Finding a column by its name, in which case and spaces do not count."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError, unknown
from readlab.io.places import is_located, place


def plain(name: object) -> str:
    """A column's name without the differences that do not count."""
    return "_".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def column_named(columns: Iterable[str], name: str) -> str:
    """The column of this name, or the only one that differs from it just in case and spaces."""
    columns = list(columns)
    alike = [name] if name in columns else [c for c in columns if plain(c) == plain(name)]
    if len(alike) != 1:
        raise unknown("column", name, columns)
    return alike[0]


def with_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """`table` with columns of exactly these names, which it may have had in another case."""
    for name in names:
        if name not in table:
            table = table.rename(columns={column_named(table.columns, name): name})
    return table


def with_numbers(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """`with_columns`, for columns that must hold numbers."""
    table = with_columns(table, names)
    for name in names:
        if not pd.api.types.is_numeric_dtype(column := table[name]):
            cells = column.astype("str")
            strays = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").isna()
            strays &= cells.notna()
            row = int(np.argmax(strays if strays.any() else cells.notna()))
            where = f"{place(table, row)}: " if is_located(table) else ""
            example = cells.iloc[row] if len(cells) else ""
            raise ReadlabError(
                f"{where}The column {name!r} must hold numbers, and has text: {example!r}."
            )
    return table
