"""Values that name things, such as items and words, made comparable between files."""

import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd


def spelled(value: object) -> str:
    """A value as a spreadsheet shows it: 7 for 7.0, and TRUE for True."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def with_spaces(word: str) -> str:
    """`_` is how some programs write a space. A blank such as ___ stays."""
    return " ".join(word.replace("_", " ").split()) or word.strip()


def labels(column: pd.Series, tidy: Callable[[str], str] = str) -> pd.Series:
    """A column of any type as text in composed Unicode. Missing values stay missing."""
    codes, distinct = pd.factorize(column)
    texts = [tidy(unicodedata.normalize("NFC", spelled(value))) for value in distinct]
    taken = pd.array(texts, dtype="str").take(codes, allow_fill=True)
    return pd.Series(taken, column.index, name=column.name)


def joined_labels(table: pd.DataFrame, names: list[str]) -> pd.Series:
    """One label from several columns, as in 12-b. It is missing if they all are."""
    group = groups(table, names)
    distinct = table[names].iloc[first_rows(group)]
    parts = zip(*(labels(distinct[name]).fillna("") for name in names), strict=True)
    texts = pd.array(["-".join(filter(None, part)) or None for part in parts], dtype="str")
    return pd.Series(texts.take(group), table.index)


def groups(table: pd.DataFrame, names: list[str]) -> np.ndarray:
    """A number for each combination of the columns' values, from 0 as they first appear."""
    group = np.zeros(len(table), int)
    for position, name in enumerate(names):
        codes, distinct = pd.factorize(table[name], use_na_sentinel=False)
        group = pd.factorize(group * len(distinct) + codes)[0] if position else codes
    return group


def first_rows(group: np.ndarray) -> np.ndarray:
    """Where each of the `groups` first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))


def varies(column: pd.Series, group: np.ndarray) -> np.ndarray:
    """Whether each value differs from the first in its one of the `groups`."""
    codes = pd.factorize(column)[0]
    return codes != codes[first_rows(group)][group]
