"""Finding what describes a single person, so that it stays in results/."""

import re
from collections.abc import Iterable

import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from readlab.corpus.levels import level_of
from readlab.corpus.words import KEY

# A mean over fewer readers than this is one person's value.
FEWEST_READERS = 2


def reader_columns(readings: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Those of `names` that describe the readers, such as an id, an age or a diagnosis: each
    reader has one value."""
    if "reader" not in readings:
        return []
    by_reader = readings.groupby("reader")
    return [
        name
        for name in names
        if name in readings and name not in KEY and by_reader[name].nunique().max() == 1
    ]


def about_one_reader(table: pd.DataFrame, readings: pd.DataFrame) -> pd.Series:
    """Whether each row of a result's `table` picks out the readings of just one reader.

    A row picks readings by those of its columns that repeat values of the readings' column of the
    same name: a reader's id, a diagnosis, a word's position, or a time that was copied.
    """
    if "reader" not in readings or readings.empty:
        return pd.Series(False, table.index)
    keys = [
        name
        for name in table.columns.intersection(readings.columns)
        if table[name].notna().any() and table[name].dropna().isin(readings[name].unique()).all()
    ]
    # A median equals some reading too, but a table of summaries has one row for each group.
    copied = [n for n in keys if is_numeric_dtype(table[n]) and level_of(readings, n) == "reading"]
    labels = [n for n in table if n not in copied and (n in keys or not is_float_dtype(table[n]))]
    if len(table) == 1 or (labels and not table.duplicated(labels).any()):
        keys = [name for name in keys if name not in copied]
    private = pd.Series(False, table.index)
    if keys:
        readers = readings.groupby(keys, dropna=False, observed=True)["reader"].nunique()
        alone = readers[readers < FEWEST_READERS].index.to_frame(index=False)
        private |= pd.MultiIndex.from_frame(table[keys]).isin(pd.MultiIndex.from_frame(alone))
    # A table can also hold the readers' ids under another name, or have a column for each reader.
    ids = {str(reader) for reader in readings["reader"].unique()}
    if _are_ids(set(map(str, table.columns)), ids):
        return pd.Series(True, table.index)
    for _, cells in table.drop(columns=keys).select_dtypes(exclude=["number", "bool"]).items():
        private |= cells.astype("str").isin(ids) & _are_ids(set(cells.astype("str")), ids)
    return private


def _are_ids(texts: set[str], ids: set[str]) -> bool:
    """A short id such as 2 or b may well be a condition too, so it counts only with all others."""
    return any(len(text) > 2 for text in texts & ids) or (len(ids) > 1 and ids <= texts)


def without_personal_values(text: str, readings: pd.DataFrame) -> str:
    """A message, with [withheld] wherever it quotes a reader's id or another fact about one."""
    names = reader_columns(readings, map(str, readings.columns))
    values = {
        str(value).strip().removesuffix(".0")
        for name in names
        if not is_bool_dtype(readings[name])
        for value in readings[name].dropna().unique()
    }
    # A single character gives nobody away, and would match too much of the message.
    quoted = sorted((value for value in values if len(value) > 1), key=len, reverse=True)
    if not quoted:
        return text
    return re.sub(rf"(?<!\w)({'|'.join(map(re.escape, quoted))})(?!\w)", "[withheld]", text)
