"""Keeping text as text in CSV, where a spreadsheet would run a cell such as =A1 or -ing.

Such a cell is written with an apostrophe before it, which reading takes off again.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

# The pattern allows for apostrophes, so that a cell that already has one gets another.
_FORMULA = r"'*\s*[-+=@]"
# A spreadsheet runs neither a signed number nor a dash that stands alone.
_HARMLESS = r"'*\s*([-+=@]+|[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?)"


def protected(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with an apostrophe before each cell and name that looks like a formula."""
    return _changed(table, "", lambda cells: "'" + cells)


def unprotected(table: pd.DataFrame) -> pd.DataFrame:
    """`table` without the apostrophes that `protected` adds."""
    return _changed(table, "'", lambda cells: cells.str[1:])


def _changed(table: pd.DataFrame, start: str, change: Callable[[Any], Any]) -> pd.DataFrame:
    def with_change(column: pd.Series) -> pd.Series:
        if is_numeric_dtype(column):
            return column
        text = column.astype("str")
        chosen = text.str.match(start + _FORMULA)
        if not chosen.any():
            return column
        return text.mask(chosen & ~text.str.fullmatch(_HARMLESS), change(text))

    names = pd.Index(with_change(pd.Series(table.columns)))
    columns = {position: with_change(column) for position, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, index=table.index, copy=False).set_axis(names, axis="columns")
