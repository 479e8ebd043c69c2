"""Where each row came from, so that a message can name its file and line."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError

_PLACE = ["_source", "_line"]


def located(table: pd.DataFrame, source: str, lines: Iterable[int] | None = None) -> pd.DataFrame:
    """`table` with an index that tells messages where each row came from.

    `source` reads like "times.csv, line". By default the rows count from 1.
    """
    numbers = np.arange(1, len(table) + 1) if lines is None else np.asarray(lines, dtype=int)
    levels: list[Any] = [[source], pd.RangeIndex(numbers.max(initial=0) + 1)]
    codes: list[Any] = [np.zeros(len(table), np.int8), numbers]
    return table.set_axis(pd.MultiIndex(levels, codes, names=_PLACE, verify_integrity=False))


def is_located(table: pd.DataFrame | pd.Series) -> bool:
    return table.index.names == _PLACE


def place(table: pd.DataFrame | pd.Series, row: int) -> str:
    """The file and line of the row at this position of a `located` table."""
    return "{} {}".format(*table.index[row])


def refuse_rows(
    table: pd.DataFrame, name: str, bad: pd.Series | np.ndarray, fault: str | Callable[[int], str]
) -> None:
    """Name the first `bad` row, and say what is wrong. `fault` may depend on the row's position.

    `name` is what to call a table that is not `located`.
    """
    if bad.any():
        row = int(np.argmax(np.asarray(bad, dtype=bool)))
        where = place(table, row) if is_located(table) else f"Row {row + 1} of the {name}"
        in_all = f" In all, {bad.sum():,} rows have such a fault." if bad.sum() > 1 else ""
        raise ReadlabError(f"{where} {fault if isinstance(fault, str) else fault(row)}.{in_all}")
