"""The interface that every analysis shares, whether it is readlab's or a user's own."""

import fnmatch
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd
from pydantic import Field

from readlab.analysis.privacy import about_one_reader
from readlab.corpus.conditions import Condition, condition_columns, select
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.predictors.base import Column
from readlab.predictors.spillover import source_column
from readlab.report.blocks import Section, tables_of
from readlab.report.study import Analysed, Study
from readlab.settings import Settings

# The marks that a metric can carry, each a reason to doubt it.
NOT_CONVERGED = "not converged"
SINGULAR = "singular"
LOST_A_TERM = "lost a term"
UNCALIBRATED = "uncalibrated"

# A table with more numbers than this gives no metrics, unless its analysis chooses some.
_MOST_METRICS = 30


@dataclass(frozen=True)
class PredictedCorpus(Corpus):
    """A corpus whose `words` have the predictors' columns, which `columns` describes."""

    columns: dict[str, Column] = field(default_factory=dict)

    def joined(self) -> pd.DataFrame:
        """Every reading with its word's columns or, in a corpus of stimuli alone, the words."""
        return self.words.copy(deep=False) if self.readings.empty else super().joined()

    def described(self, name: str) -> Column:
        """What a predictor says about this column, or about x for x_prev1."""
        known = {plain(key): column for key, column in self.columns.items()}
        return known.get(plain(name)) or known.get(plain(source_column(name)), Column())


@dataclass(frozen=True)
class Result:
    """A tidy `table`, and further tables by name.

    The report's "Data and exclusions" shows the detail named `rows`, which has `measure`, `step`,
    `excluded` and `remaining`.
    """

    table: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Metric:
    """A number that is worth comparing between runs.

    A `headline` is printed by `readlab results`, with its `marks`, and is a metric in MLflow.
    """

    name: str
    value: float
    headline: bool = True
    marks: tuple[str, ...] = ()


def marks_of(fit: Mapping[Any, Any]) -> tuple[str, ...]:
    """The marks of a row that has `converged`, `singular`, `calibrated` and maybe `lost_terms`."""
    marks = {
        NOT_CONVERGED: not fit["converged"],
        SINGULAR: fit["singular"],
        LOST_A_TERM: fit.get("lost_terms", 0),
        UNCALIBRATED: not fit["calibrated"],
    }
    return tuple(mark for mark, applies in marks.items() if applies)


class Analysis(Settings):
    """Takes a corpus with its predictors, and gives tables. Its fields are its settings.

    A subclass needs only `reads` and `run`. `rows` are conditions that a row must all meet to take
    part. With `single_readers`, values of a single person may appear in the report and in MLflow.
    """

    kind: str = ""
    target: str | None = Field(default=None, alias="_target_")
    rows: list[Condition] = Field(default_factory=list)
    single_readers: bool = False

    # The works to cite for the method: each in full, or as a topic in the report's citations.yaml.
    citations: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def reads(self) -> list[str]:
        """The columns that it needs, apart from those in `rows`. `*` stands for any text."""

    @abstractmethod
    def run(self, corpus: PredictedCorpus) -> Result:
        """Analyse the corpus. `self.chosen(corpus.joined())` is a table of its readings."""

    def metrics(self, result: Result) -> Iterable[Metric]:
        """By default, each number of a small table, named after its row's text and its column.
        Where text does not tell the rows apart, the first columns of whole numbers do."""
        numbers = result.table.select_dtypes("number")
        texts = result.table.select_dtypes(exclude=["number", "bool"]).to_numpy().tolist()
        rows = [tuple(map(str, row)) for row in texts]
        for name in numbers.columns[:-1]:
            if len(set(rows)) == len(rows) or not numbers[name].mod(1).eq(0).all():
                break
            rows = [
                (*row, f"{name} {x:.0f}") for row, x in zip(rows, numbers.pop(name), strict=True)
            ]
        if numbers.size <= _MOST_METRICS and len(set(rows)) == len(rows):
            for column, values in numbers.astype(float).items():
                for row, value in zip(rows, values, strict=True):
                    yield Metric("/".join([*row, str(column)]), value)

    def notes(self, result: Result) -> Iterable[str]:
        """Lines that `readlab results` prints with the metrics, such as a model's formula."""
        return []

    def section(self, analysed: Analysed, study: Study) -> Section:
        """Its part of the report. By default, its tables."""
        section = Section.of(analysed, self.target or self.kind.replace("_", " "))
        section.blocks += tables_of(analysed, "The result")
        for name, table in analysed.details.items():
            section.blocks += tables_of(analysed, name, table, f"{name}-")
        return section

    def check(self, corpus: PredictedCorpus) -> None:
        """Raise, within seconds, the error that `run` would. `readlab check` calls this with
        made-up values in the predictors' columns. An analysis that is slow needs its own."""
        self.run(corpus)

    def run_widths(
        self, corpora: Iterable[tuple[int | None, PredictedCorpus]]
    ) -> Iterator[tuple[int | None, Result]]:
        """A result for each beam width. One whose k is None belongs to no single width, so its
        tables are not split by k."""
        return ((k, self.run(corpus)) for k, corpus in corpora)

    def reads_if_present(self) -> list[str]:
        """The columns that it takes from the corpus if they are there, and can do without."""
        return []

    def measured(self) -> list[str]:
        """Those of its columns that are reading measures."""
        return []

    def word_values(self, corpus: Corpus) -> dict[str, pd.Series]:
        """Its own summaries of the readers on each word, for the report's sentence browser.
        None of them may rest on a single reader, unless `single_readers` is set."""
        return {}

    def private_rows(self, table: pd.DataFrame, corpus: PredictedCorpus) -> pd.Series:
        """Whether each row of one of its tables describes a single person."""
        return about_one_reader(table, self.readings_used(corpus))

    def readings_used(self, corpus: PredictedCorpus) -> pd.DataFrame:
        """The readings behind its result, with their words' columns. Empty if it reads none."""
        of_readings = corpus.readings.columns.difference(corpus.words.columns)
        if not (self.measured() or self.reads_among(of_readings)):
            return corpus.readings.iloc[:0]
        table = with_columns(select(corpus.joined(), self.rows)[0], self.measured())
        return table.dropna(subset=self.measured(), how="all") if self.measured() else table

    def chosen(self, table: pd.DataFrame, numbers: Iterable[str] = ()) -> pd.DataFrame:
        """The rows of `table` that meet `rows`. The columns in `numbers` must hold numbers."""
        named = [name for name in self.reads() if "*" not in name]
        return select(with_numbers(with_columns(table, named), list(numbers)), self.rows)[0]

    def chosen_words(self, corpus: Corpus, numbers: Iterable[str] = ()) -> pd.DataFrame:
        """As `chosen`, for an analysis with a row per word. Word means come with their words."""
        if corpus.has_words and not corpus.has_readers:
            return self.chosen(corpus.words.merge(corpus.readings, how="left", on=KEY), numbers)
        for name in self.reads_among(corpus.readings.columns.difference(corpus.words.columns)):
            raise ReadlabError(
                f"This analysis takes one value for each word, but {name} is a column of the "
                "readings. To analyse a reading measure, use a regression."
            )
        return self.chosen(corpus.words, numbers)

    def columns(self) -> set[str]:
        """Every column that the result can depend on."""
        return {*self.reads(), *self.reads_if_present(), *condition_columns(self.rows)}

    def reads_among(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that the result depends on, directly or through their spillover."""
        patterns = {plain(name) for c in self.columns() for name in (c, source_column(c))}
        return [
            name
            for name in names
            if plain(name) in patterns
            or any(fnmatch.fnmatchcase(plain(name), p) for p in patterns if "*" in p)
        ]
