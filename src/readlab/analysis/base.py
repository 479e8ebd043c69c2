"""What all analyses share: a choice of rows going in, a table and metrics coming out."""

from abc import abstractmethod
from dataclasses import dataclass, field

import pandas as pd

from readlab.corpus.conditions import Condition, condition_columns
from readlab.corpus.corpus import Corpus
from readlab.settings import Settings


@dataclass(frozen=True)
class Result:
    """A tidy table, and the few figures that are worth comparing between runs."""

    table: pd.DataFrame
    metrics: dict[str, float] = field(default_factory=dict)


class Analysis(Settings):
    """`rows` are conditions that a row must all meet to take part."""

    rows: list[Condition] = []  # noqa: RUF012 (pydantic copies defaults)

    @abstractmethod
    def reads(self) -> list[str]:
        """The columns that the analysis reads, apart from those in `rows`."""

    @abstractmethod
    def run(self, corpus: Corpus) -> Result:
        """Analyse a corpus whose `words` have the predictors."""

    def columns(self) -> set[str]:
        """Every column that the result depends on."""
        return {*self.reads(), *condition_columns(self.rows)}
