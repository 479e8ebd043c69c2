"""Finding the faults of an analysis before its predictors have been computed."""

import fnmatch
import logging
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from readlab.analysis.base import Analysis
from readlab.analysis.running import at_each_width, refuse_taken_names
from readlab.corpus.conditions import condition_columns, meets
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain
from readlab.predictors.base import Column, Predictions
from readlab.predictors.spillover import source_column

log = logging.getLogger(__name__)

# Errors in a user's code that other values of the predictors would not have prevented.
_FAULTS_IN_CODE = (AttributeError, ImportError, KeyError, NameError, TypeError)
# Stand-ins are whole numbers from 1 to this: they have logarithms, and can serve as a factor.
_LARGEST_STAND_IN = 20


def check_columns(analysis: Analysis, corpus: Corpus, columns: Mapping[str, Column]) -> None:
    """Refuse a column that neither the corpus nor the predictors' `columns` have, and a condition
    in `rows` that the corpus cannot answer."""
    refuse_taken_names(corpus, columns)
    of_words = [*map(str, corpus.words), *columns]
    known = [*of_words, *map(str, corpus.readings)]
    optional = set(analysis.reads_if_present())
    for name in sorted(analysis.columns() - optional):
        lagged = plain(source_column(name)) in map(plain, of_words)
        if not (lagged or plain(name) in map(plain, known) or fnmatch.filter(known, name)):
            raise unknown("column", name, known)
    for condition in analysis.rows:
        for table in (corpus.words, corpus.readings):
            if len(table) and set(condition_columns([condition], known)) <= set(table):
                meets(table, condition)


def try_analysis(
    analysis: Analysis, corpus: Corpus, columns: Mapping[str, Column], context: str | None = None
) -> None:
    """Raise what the analysis would raise on this corpus, with stand-ins for the predictors'
    `columns`. A fault that hangs on a predictor's real values is left for the run to find."""
    check_columns(analysis, corpus, columns)
    made_up = analysis.reads_among(columns)
    random = np.random.default_rng(0)
    values = random.integers(1, _LARGEST_STAND_IN + 1, (len(corpus.words), len(columns)))
    stand_ins = pd.DataFrame(values, corpus.words.index, list(columns), dtype=float)
    table = corpus.words.filter(KEY).join(stand_ins)
    trial = _without_conditions_on(analysis, made_up)
    ((_, predicted),) = at_each_width(trial, corpus, Predictions(table, dict(columns)), context)
    try:
        trial.check(predicted)
    except ReadlabError as error:
        if not _blames(str(error), made_up):
            raise
    except Exception as error:
        message = f"{type(error).__name__}: {error}"
        if not made_up or (isinstance(error, _FAULTS_IN_CODE) and not _blames(message, made_up)):
            raise ReadlabError(message) from error
        log.warning("%s could not be tried on made-up predictors. %s", analysis.target, message)


def _without_conditions_on(analysis: Analysis, made_up: list[str]) -> Analysis:
    """The analysis without the conditions that stand-ins cannot answer."""
    names = set(map(plain, made_up))

    def answerable(condition: str) -> bool:
        return names.isdisjoint(
            plain(source_column(c)) for c in condition_columns([condition], made_up)
        )

    conditions = {key: value for key, value in analysis if key in ("rows", "fitted_rows")}
    return analysis.model_copy(
        update={key: list(filter(answerable, value)) for key, value in conditions.items()}
    )


def _blames(message: str, made_up: list[str]) -> bool:
    """Whether the message is about the values of a stand-in. Its suggestions do not count, nor
    does a whole formula that it quotes."""
    cause = re.split(r"Did you mean|Choose from|[\w()]+ ~ ", message)[0]
    # The term of a factor has a level after the column's name.
    return any(re.search(rf"\b{re.escape(name)}", cause, re.IGNORECASE) for name in made_up)
