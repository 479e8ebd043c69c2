"""Running a study's analyses on a corpus and its predictors, for each beam width if any."""

import fnmatch
import logging
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from readlab.analysis.base import ANY_WIDTH, BY_WIDTH, LOOKS_AHEAD, Analysis, Result
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.predictors.spillover import source_column, with_spillover

log = logging.getLogger(__name__)


def run_analyses(
    analyses: Mapping[str, Analysis],
    corpus: Corpus,
    predictors: pd.DataFrame,
    context: str = "sentence",
) -> Iterator[tuple[str, int | None, Result]]:
    """Each analysis's name, k and result.

    `predictors` has the key of `corpus.words` and new columns, once for each value of its column
    `k` if it has one. An analysis that reads nothing that depends on k runs once, with None for k.
    A column named like x_prev1 is x on the previous word, within `context`.
    """
    added = predictors.columns.difference(KEY)
    refuse_taken_names([*corpus.words, *corpus.readings], added)
    by_width: dict[int | None, pd.DataFrame] = {None: predictors}
    varying: list[str] = []
    if "k" in predictors:
        by_width = {int(k): predictors[predictors["k"] == k] for k in predictors["k"].unique()}
        varying = [plain(c) for c in added.difference(predictors.attrs.get(ANY_WIDTH, []))]

    def with_predictors(columns: pd.DataFrame, analysis: Analysis) -> Corpus:
        words = corpus.words.merge(columns, on=KEY, how="left", validate="one_to_one")
        words = with_spillover(words, analysis.columns() - set(corpus.readings), context)
        words.attrs = {LOOKS_AHEAD: predictors.attrs.get(LOOKS_AHEAD, []), BY_WIDTH: varying}
        return Corpus(words, corpus.readings)

    for name, analysis in analyses.items():
        log.info("Analysing %s", name)
        varies = any(fnmatch.filter(varying, plain(source_column(c))) for c in analysis.columns())
        widths = by_width if varies else {None: next(iter(by_width.values()))}
        try:
            corpora = ((k, with_predictors(columns, analysis)) for k, columns in widths.items())
            yield from ((name, k, result) for k, result in analysis.run_widths(corpora))
        except ReadlabError as error:
            raise ReadlabError(f"In the analysis {name!r}: {error}") from error


def refuse_taken_names(own: Iterable[object], added: Iterable[str]) -> None:
    taken = set(map(plain, added))
    for column in own:
        if plain(column) in taken:
            raise ReadlabError(f"The corpus has a column {column!r}, as the model does. Rename it.")
