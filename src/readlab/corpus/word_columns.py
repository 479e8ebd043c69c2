"""Columns that a file of readings repeats for every reader, though they describe the word."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.settings import ReadingsSettings
from readlab.io.columns import column_named
from readlab.io.labels import first_rows, groups, varies
from readlab.io.places import refuse_rows


def with_word_columns(
    words: pd.DataFrame, readings: pd.DataFrame, row: np.ndarray, named: Iterable[str] = ()
) -> Corpus:
    """The corpus, with the readings' predictors among its words, where they have spillover.

    `row` is each reading's place in `words`. A predictor is a column that is `named`, or has no
    standard name and is the same for all readers of each word.
    """
    names = [column_named(readings.columns, name) for name in named]
    others = [name for name in readings.columns if name not in (*ReadingsSettings.NAMES, *names)]
    if not (names or others):
        return Corpus(words, readings)
    word = pd.factorize(row)[0]
    for name in names:
        fault = f"has another {name} than an earlier reading of its word, so that is no predictor"
        refuse_rows(readings, "readings", varies(readings[name], word), fault)
    names += _agreed(readings, others, word) if "reader" in readings else others
    first = first_rows(word)
    moved = readings[names].iloc[first].set_axis(row[first])
    if len(first) < len(words):
        # Plain truth values cannot be missing, and would turn into objects.
        moved = moved.astype(dict.fromkeys(moved.select_dtypes(bool).columns, "boolean"))
    moved = moved.reindex(range(len(words))).set_axis(words.index)
    return Corpus(pd.concat([words, moved], axis="columns"), readings.drop(columns=names))


def _agreed(readings: pd.DataFrame, names: list[str], word: np.ndarray) -> list[str]:
    """The columns on which readers are seen to agree. A word's only reader shows nothing, and
    what is the same throughout a reader's rows, such as their age, describes the reader."""
    reader = groups(readings, ["reader"])
    by_another = varies(readings["reader"], word)
    if len(np.unique(word[by_another])) <= word.max() / 2:
        return []
    return [
        name
        for name in names
        if not varies(readings[name], word).any()
        and varies(readings[name], reader).any()
        and readings[name][by_another].notna().any()
    ]
