"""Finding a study's faults before any long work."""

import fnmatch
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from readlab.analysis.base import Analysis
from readlab.analysis.modelling import Modelling
from readlab.analysis.running import refuse_taken_names
from readlab.corpus.conditions import condition_columns, meets
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain, with_columns
from readlab.pipeline.config.schema import Configuration
from readlab.predictors.spillover import source_column

log = logging.getLogger(__name__)

# What the stage `parse` writes for each word.
PARSER_COLUMNS = [
    *("surprisal", "retrieval", "parse_time", "integration", "storage", "entropy"),
    *("log_prefix_probability", "surprisal_no_punctuation", "surprisal_from_text"),
    *("gold_integration", "gold_storage"),
]


def check_study(configuration: Configuration, corpora: Mapping[str, Corpus]) -> None:
    """Refuse a file that is absent, and a column that a model or an analysis would not find."""
    if configuration.parser and (treebank := configuration.treebank):
        for path in (treebank.train, treebank.test):
            if not Path(path).exists():
                raise ReadlabError(f"treebank: There is no {path}.")
    for family in ("parser", "lm"):
        if configuration.analysis[family] and not getattr(configuration, family):
            log.warning("analysis.%s does not run, since `%s` lists no model.", family, family)
    for name, corpus in corpora.items():
        for place, text in _texts_read(configuration, name):
            try:
                as_words(corpus.words.assign(word=with_columns(corpus.words, [text])[text]))
            except ReadlabError as error:
                raise ReadlabError(f"{place}.text, in the corpus {name}: {error}") from error
        for family, predictors in _predictor_sets(configuration, name):
            analyses = configuration.analysis[family].get(name, {})  # type: ignore[index]
            for label, analysis in analyses.items():
                try:
                    _check_analysis(analysis, corpus, predictors)
                except ReadlabError as error:
                    raise ReadlabError(f"analysis.{family}.{name}.{label}: {error}") from error


def _texts_read(configuration: Configuration, corpus: str) -> Iterator[tuple[str, str]]:
    if corpus in configuration.plan.parsed:
        yield from ((f"parser.{name}", each.text) for name, each in configuration.parser.items())
    if corpus in configuration.plan.scored:
        yield from ((f"lm.{name}", each.text) for name, each in configuration.lm.items())


def _predictor_sets(configuration: Configuration, corpus: str) -> Iterator[tuple[str, list[str]]]:
    """The columns that the models add, for each family of analyses and each of its models."""
    joint = []
    if configuration.parser and corpus in configuration.plan.parsed:
        yield "parser", [*PARSER_COLUMNS, "k"]
        joint += ["k", *(f"{c}_{name}" for name in configuration.parser for c in PARSER_COLUMNS)]
    for name, lm in configuration.lm.items() if corpus in configuration.plan.scored else []:
        yield "lm", lm.columns()
        joint += [f"{column}_{name}" for column in lm.columns()]
    yield "joint", joint


def _check_analysis(analysis: Analysis, corpus: Corpus, predictors: list[str]) -> None:
    refuse_taken_names([*corpus.words, *corpus.readings], predictors)
    of_words = [*map(str, corpus.words), *predictors]
    known = [*of_words, *map(str, corpus.readings), *analysis.derives()]
    for name in sorted(analysis.columns()):
        lagged = plain(source_column(name)) in map(plain, of_words)
        if not (lagged or plain(name) in map(plain, known) or fnmatch.filter(known, name)):
            raise unknown("column", name, known)
    for factor in analysis.contrasts if isinstance(analysis, Modelling) else []:
        if factor.isidentifier() and plain(factor) not in map(plain, analysis.columns()):
            raise unknown("formula column for `contrasts`", factor, analysis.columns())
    for condition, column in zip(analysis.rows, condition_columns(analysis.rows), strict=True):
        tables: list[pd.DataFrame] = [corpus.words, corpus.readings]
        for table in [table for table in tables if column in table][:1]:
            meets(table, condition)
