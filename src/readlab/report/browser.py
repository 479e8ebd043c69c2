"""The data of the page's sentence browser."""

import json
from typing import Any

import numpy as np
import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.exclusions import time_columns
from readlab.corpus.words import KEY, sentence_rows
from readlab.report.study import Text

_NO_MEASURES = [*KEY, "reader", "trial", "item", "text_id", "k"]


def browser_data(text: Text, shares_of: list[str]) -> str:
    """JSON that is safe inside a script element, with the words in reading order.

    The measures in `shares_of` also come as relative fixations.
    """
    sentences = sentence_rows(text.corpus.words)
    words = text.corpus.words.iloc[np.concatenate(sentences)].reset_index(drop=True)
    starts = np.cumsum([0, *map(len, sentences)])
    ids = words["sentence_id"].iloc[starts[:-1]]
    groups = {"Reading measures": _measures(Corpus(words, text.corpus.readings), shares_of)}
    for model, table in text.predictors.items():
        groups[" ".join(model)] = _numbers(words[KEY].merge(table, on=KEY, how="left"))
    groups["Words"] = _numbers(words)
    data = {
        "ids": ids.astype("str").tolist(),
        "starts": starts.tolist(),
        "words": words["word"].tolist(),
        "columns": [
            {"group": group, "name": name, "values": _rounded(column)}
            for group, table in groups.items()
            for name, column in table.dropna(axis="columns", how="all").items()
        ],
        "parses": [{"name": name, **_parses(trees, ids)} for name, trees in text.trees.items()],
    }
    compact = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return compact.replace("<", "\\u003c")


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    numbers = table.drop(columns=_NO_MEASURES, errors="ignore").select_dtypes(["number", "bool"])
    return numbers.astype(float)


def _measures(corpus: Corpus, shares_of: list[str]) -> pd.DataFrame:
    """Each word's mean over its readers. A time of 0 stands for no fixation, and is left out."""
    readings = _numbers(corpus.readings)
    readings = readings.loc[:, ~readings.columns.str.endswith("_excluded")]
    times = time_columns(readings)
    readings[times] = readings[times].where(readings[times] > 0)
    means = readings.groupby(corpus.word_rows()).mean().reindex(corpus.words.index)
    means.columns = [f"{name}, mean{' of times above 0' * (name in times)}" for name in means]
    shares = {f"{name}, relative": corpus.relative_fixation(name) for name in shares_of}
    return means.assign(**shares)


def _rounded(column: pd.Series) -> list[float | None]:
    """Four significant digits. Most columns repeat few values."""
    codes, values = pd.factorize(column.where(np.isfinite(column)))
    short = [int(x) if x % 1 == 0 and abs(x) < 1e15 else float(f"{x:.4g}") for x in values.tolist()]
    return np.array([*short, None], dtype=object)[codes].tolist()


def _parses(trees: pd.DataFrame, ids: pd.Series) -> dict[str, Any]:
    """A head counts from 1 within its sentence; 0 is the root."""
    sentence = pd.Index(ids).get_indexer(pd.Index(trees["sentence_id"]))
    trees = trees.iloc[np.argsort(sentence, kind="stable")]
    return {
        "starts": np.cumsum([0, *np.bincount(sentence, minlength=len(ids))]).tolist(),
        **{name: trees[name].tolist() for name in ("form", "pos", "head", "label")},
    }
