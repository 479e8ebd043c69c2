"""A predictor's values on the previous words, whose cost a reader may still be paying."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from readlab.corpus.texts import previous_rows
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.io.columns import plain, with_columns

MOST_LAGS = 9
_LAGGED = re.compile(r"(.+)_prev([1-9])", re.IGNORECASE)


def spillover(
    words: pd.DataFrame,
    columns: Iterable[str] | str,
    lags: int = 1,
    context: str | None = "sentence",
) -> pd.DataFrame:
    """`words` with each column's value 1 to `lags` words back, as NAME_prev1, NAME_prev2, ...

    A value is missing across the edge of the `context`, and where a word or a sentence has no row.
    """
    if not 1 <= lags <= MOST_LAGS:
        raise ReadlabError(f"Spillover reaches 1 to {MOST_LAGS} words back, not {lags}.")
    columns = [columns] if isinstance(columns, str) else list(columns)
    words = with_columns(as_words(words, whole=False), columns)
    names = [name for column in columns for name in lagged_names(column, lags)]
    for name in words.columns.intersection(names):
        raise ReadlabError(f"The words already have a column {name!r}. Rename it first.")
    return with_spillover(words, names, context)


def lagged_names(column: str, lags: int) -> list[str]:
    return [f"{column}_prev{lag}" for lag in range(1, lags + 1)]


def source_column(name: str) -> str:
    """x for x_prev1, and any other name as it is."""
    return match[1] if (match := _LAGGED.fullmatch(name)) else name


def with_spillover(words: pd.DataFrame, names: Iterable[str], context: str | None) -> pd.DataFrame:
    """`words` with those of `names` that it lacks and that are spelled like x_prev1."""
    known = {plain(column): column for column in words.columns}
    wanted = [
        match
        for name in sorted(names)
        if plain(name) not in known
        and (match := _LAGGED.fullmatch(name))
        and plain(match[1]) in known
    ]
    if not wanted:
        return words
    previous = previous_rows(words, context)
    lagged = {}
    for match in wanted:
        rows = np.arange(len(words))
        for _ in range(int(match[2])):
            rows = np.where(rows < 0, -1, previous[rows])
        source = words[match[1] if match[1] in words else known[plain(match[1])]]
        # Plain truth values cannot be missing, and would turn into objects.
        source = source.astype("boolean") if source.dtype == bool else source
        lagged[match[0]] = source.iloc[rows].set_axis(words.index).mask(rows < 0)
    return words.assign(**lagged)
