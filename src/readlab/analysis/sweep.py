"""Running a study's analyses on a corpus and its predictors, for each beam width if any."""

import logging
from collections.abc import Iterator, Mapping

import pandas as pd

from readlab.analysis.base import Analysis, Result
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError

log = logging.getLogger(__name__)


def sweep(
    analyses: Mapping[str, Analysis], corpus: Corpus, predictors: pd.DataFrame
) -> Iterator[tuple[str, int | None, Result]]:
    """Each analysis's name, k and result.

    `predictors` has the key of `corpus.words` and new columns, once for each value of its column
    `k` if it has one. An analysis that reads no predictor runs once, with None for k.
    """
    by_width: dict[int | None, pd.DataFrame] = {None: predictors}
    if "k" in predictors:
        by_width = {int(k): predictors[predictors["k"] == k] for k in predictors["k"].unique()}
    added = {str(column).casefold() for column in predictors.columns.difference(KEY)}
    for column in [*corpus.words, *corpus.readings]:
        if str(column).casefold() in added:
            raise ReadlabError(f"The corpus has a column {column!r}, as the model does. Rename it.")
    for name, analysis in analyses.items():
        log.info("Analysing %s", name)
        try:
            if "k" in added and added.isdisjoint(map(str.casefold, analysis.columns())):
                yield name, None, analysis.run(corpus)
                continue
            for k, columns in by_width.items():
                words = corpus.words.merge(columns, on=KEY, how="left", validate="one_to_one")
                yield name, k, analysis.run(Corpus(words, corpus.readings))
        except ReadlabError as error:
            raise ReadlabError(f"In the analysis {name!r}: {error}") from error
