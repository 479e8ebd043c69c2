"""Conditions such as `rt > 100`, which choose rows for analyses and exclusions."""

import operator
import re
from typing import Annotated, NamedTuple

import pandas as pd
from pydantic import AfterValidator

from readlab.errors import ReadlabError, unknown
from readlab.io.columns import with_columns, with_numbers

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(rf"\s*([^=!<>]+?)\s*({'|'.join(_COMPARISONS)})\s*([^=<>\s].*?)\s*")
_QUOTED = re.compile(r"""^(['"])(.*)\1$""")


class Parts(NamedTuple):
    column: str
    comparison: str
    value: str


def parts_of(condition: str) -> Parts:
    match = _CONDITION.fullmatch(condition)
    if not match:
        raise ReadlabError(f"{condition!r} is not a condition such as 'rt > 100' or 'region == V'")
    return Parts(*match.groups())


def _checked(condition: str) -> str:
    parts_of(condition)
    return condition


Condition = Annotated[str, AfterValidator(_checked)]


def condition_columns(conditions: list[str]) -> list[str]:
    """The column that each condition tests."""
    return [parts_of(condition).column for condition in conditions]


def select(table: pd.DataFrame, conditions: list[str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows that meet every condition, and how many each one removed in turn.

    A missing value meets no condition. A condition is data: nothing in it is evaluated.
    """
    kept = pd.Series(True, index=table.index)
    removed = {}
    for condition in conditions:
        met = meets(table, condition)
        removed[f"not {condition}"] = int((kept & ~met).sum())
        kept &= met
        if not kept.any():
            raise ReadlabError(f"No row meets the condition {condition!r}.")
    return table[kept], removed


def meets(table: pd.DataFrame, condition: str) -> pd.Series:
    """Whether each row meets the condition."""
    name, comparison, text = parts_of(condition)
    # Text has no order: as text, trial 10 would come before trial 5.
    column = (with_columns if comparison in ("==", "!=") else with_numbers)(table, [name])[name]
    value: str | float
    if pd.api.types.is_numeric_dtype(column):
        try:
            value = float({"true": "1", "false": "0"}.get(text.lower(), text))
        except ValueError:
            raise ReadlabError(f"{name} holds numbers, and {text!r} is not one.") from None
    elif not column.eq(value := _QUOTED.sub(r"\2", text)).any():
        raise unknown(name, value, column.dropna().unique())
    return column.notna() & _COMPARISONS[comparison](column, value)
