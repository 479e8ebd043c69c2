"""The data of the page's sentence browser: only what the configuration names."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from readlab.analysis.base import Analysis
from readlab.analysis.privacy import FEWEST_READERS, reader_columns
from readlab.corpus.corpus import Corpus
from readlab.corpus.exclusions import time_columns
from readlab.corpus.words import KEY, sentence_rows
from readlab.io.columns import plain
from readlab.predictors.base import Column
from readlab.predictors.spillover import source_column
from readlab.report.study import Text, in_print

_IDS = [*KEY, "reader", "trial", "item", "text_id", "k"]


def browser_data(text: Text, analyses: list[Analysis]) -> str:
    """JSON that is safe inside a script element, with the words in reading order.

    It has the predictors' columns, and the measures and columns of words that `analyses` read.
    """
    sentences = sentence_rows(text.corpus.words)
    words = text.corpus.words.iloc[np.concatenate(sentences)].reset_index(drop=True)
    starts = np.cumsum([0, *map(len, sentences)])
    ids = words["sentence_id"].iloc[starts[:-1]]
    corpus = Corpus(words, text.corpus.readings)
    joined = corpus.joined()
    groups: dict[str, tuple[pd.DataFrame, dict[str, Column]]] = {
        "Reading measures": (pd.DataFrame(dict(_measures(corpus, joined, analyses))), {})
    }
    for name, predictions in text.predictions.items():
        table = words[KEY].merge(predictions.table, on=KEY, how="left")
        groups[name] = _numbers(table[list(predictions.columns)]), predictions.columns
    groups["Words"] = _of_words(text, words, joined, analyses), {}
    data = {
        "ids": ids.astype("str").tolist(),
        "starts": starts.tolist(),
        "words": words["word"].tolist(),
        "columns": [
            {"group": group, "name": name, "values": _rounded(values)}
            | {"label": in_print(str(name), columns.get(str(name), Column()))}
            for group, (table, columns) in groups.items()
            for name, values in table.dropna(axis="columns", how="all").items()
        ],
        "parses": [
            {"name": name, **_parses(predictions.details["trees"], ids)}
            for name, predictions in text.predictions.items()
            if "trees" in predictions.details
        ],
    }
    compact = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return compact.replace("<", "\\u003c")


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=_IDS, errors="ignore").select_dtypes(["number", "bool"]).astype(float)


def _of_words(
    text: Text, words: pd.DataFrame, joined: pd.DataFrame, analyses: list[Analysis]
) -> pd.DataFrame:
    """The corpus's own columns that an analysis names, unless they describe the readers."""
    named = {plain(source_column(name)) for analysis in analyses for name in analysis.columns()}
    named -= {plain(name) for analysis in analyses for name in analysis.measured()}
    named -= {plain(name) for each in text.predictions.values() for name in each.columns}
    table = _numbers(words[[name for name in words if plain(name) in named]])
    return table.drop(columns=reader_columns(joined, table.columns))


def _measures(
    corpus: Corpus, joined: pd.DataFrame, analyses: list[Analysis]
) -> Iterator[tuple[str, pd.Series]]:
    """Each word's mean over its readers, where it has enough of them. A time of 0 stands for no
    fixation, and is left out."""
    word, has_readers = corpus.word_rows(), "reader" in joined
    shown: set[str] = set()
    # An analysis that allows single readers decides for its measures, so it comes first.
    for analysis in sorted(analyses, key=lambda analysis: not analysis.single_readers):
        named = set(map(plain, analysis.measured())) - shown
        shown |= named
        table = _numbers(joined[[name for name in joined if plain(name) in named]])
        for name in table.columns.drop(reader_columns(joined, table.columns)):
            is_time = name in time_columns(table)
            values = table[name].where(table[name] > 0) if is_time else table[name]
            means = values.groupby(word).mean().reindex(corpus.words.index)
            if has_readers and not analysis.single_readers:
                readers = joined["reader"].where(values.notna()).groupby(word).nunique()
                means = means.where(readers.reindex(means.index) >= FEWEST_READERS)
            yield f"{name}, mean{' of times above 0' * is_time}", means
        yield from analysis.word_values(corpus).items()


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
