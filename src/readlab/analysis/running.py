"""Running a study's analyses on a corpus and its predictors, for each beam width if any."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result
from readlab.analysis.privacy import without_personal_values
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.predictors.base import Predictions
from readlab.predictors.spillover import with_spillover

log = logging.getLogger(__name__)

_ALL_WITHHELD = "Each row describes a single reader, so the result is only under results/."


@dataclass(frozen=True)
class Part:
    """An analysis at one beam width, or at none. `result` is whole. `public` lacks the rows about
    single readers, and the `metrics` and `notes` come from it. Only those may be shared."""

    k: int | None
    result: Result
    public: Result
    metrics: list[Metric]
    notes: list[str]


@dataclass(frozen=True)
class Outcome:
    """What came of an analysis: its `parts`, or else the `failure` that stopped it."""

    name: str
    parts: list[Part] = field(default_factory=list)
    failure: str | None = None

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self.parts for note in part.notes))


def run_analyses(
    analyses: Mapping[str, Analysis],
    corpus: Corpus,
    predictions: Predictions,
    context: str | None = None,
) -> Iterator[Outcome]:
    """The outcome of each analysis. One that fails does not stop the others.

    An analysis that reads a column that depends on the beam width runs at every k, and any other
    runs once. A column named like x_prev1 is x on the previous word, within `context`.
    """
    refuse_taken_names(corpus, predictions.columns)
    for name, analysis in analyses.items():
        log.info("Analysing %s", name)
        try:
            outcome = Outcome(name, _parts(analysis, corpus, predictions, context))
        except Exception as error:
            # A traceback helps only where the fault lies in code, which may be the user's own.
            in_code = not isinstance(error, ReadlabError)
            message = f"{type(error).__name__}: {error}" if in_code else str(error)
            log.error("The analysis %r failed. %s", name, message, exc_info=in_code)
            outcome = Outcome(name, failure=without_personal_values(message, corpus.readings))
        for note in outcome.notes:
            log.info("%s", note)
        yield outcome


def _parts(
    analysis: Analysis, corpus: Corpus, predictions: Predictions, context: str | None
) -> list[Part]:
    corpora = dict(at_each_width(analysis, corpus, predictions, context))
    parts = []
    for k, result in analysis.run_widths(corpora.items()):
        for table in (result.table, *result.details.values()):
            if not table.columns.is_unique or "corpus" in table or (k and "k" in table):
                raise ReadlabError(
                    "Give each column of the result a name of its own. `corpus` and `k` are taken."
                )
        public = _public(analysis, result, corpora.get(k, next(iter(corpora.values()))))
        metrics = list(analysis.metrics(public)) if len(public.table) else []
        withheld = [_ALL_WITHHELD] if len(result.table) else []
        notes = list(analysis.notes(public)) if len(public.table) else withheld
        parts.append(Part(k, result, public, metrics, notes))
    return parts


def at_each_width(
    analysis: Analysis, corpus: Corpus, predictions: Predictions, context: str | None
) -> Iterator[tuple[int | None, PredictedCorpus]]:
    """The corpus with its predictors and the spillover that the analysis reads, at each beam
    width, or once with None for k if the analysis reads nothing that depends on it."""
    table, columns = predictions.table, predictions.columns
    widths: dict[int | None, pd.DataFrame] = {None: table}
    if "k" in table:
        widths = {int(k): table[table["k"] == k] for k in table["k"].unique()}
        if not analysis.reads_among(name for name in columns if columns[name].by_width):
            widths = {None: next(iter(widths.values()))}
    for k, rows in widths.items():
        words = corpus.words
        if columns:
            words = words.merge(rows[[*KEY, *columns]], on=KEY, how="left", validate="one_to_one")
        words = with_spillover(words, analysis.columns() - set(corpus.readings), context)
        yield k, PredictedCorpus(words, corpus.readings, columns)


def _public(analysis: Analysis, result: Result, corpus: PredictedCorpus) -> Result:
    if analysis.single_readers or not corpus.has_readers:
        return result

    def public(table: pd.DataFrame) -> pd.DataFrame:
        private = analysis.private_rows(table, corpus)
        # Even the names of the columns can be those of readers.
        return pd.DataFrame() if len(table) and private.all() else table[~private]

    return Result(public(result.table), {name: public(t) for name, t in result.details.items()})


def refuse_taken_names(corpus: Corpus, added: Iterable[str]) -> None:
    taken = set(map(plain, added))
    for column in [*corpus.words, *corpus.readings]:
        if plain(column) in taken:
            raise ReadlabError(
                f"The corpus has a column {column!r}, and so has a predictor. Rename one of them."
            )
