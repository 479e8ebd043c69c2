"""What all analyses share: a choice of rows going in, a table and metrics coming out."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pandas as pd
from pydantic import Field

from readlab.corpus.conditions import Condition, condition_columns
from readlab.corpus.corpus import Corpus
from readlab.settings import Settings

# Keys in the words' `attrs`: the predictors that depend on later words, and those that depend on k.
LOOKS_AHEAD = "looks_ahead"
BY_WIDTH = "by_width"
# The key, in the predictors' `attrs`, of the columns that are the same at every k.
ANY_WIDTH = "any_width"


@dataclass(frozen=True)
class Result:
    """A tidy table, the few figures that are worth comparing between runs, and further tables."""

    table: pd.DataFrame
    metrics: dict[str, float] = field(default_factory=dict)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)


class Analysis(Settings):
    """`rows` are conditions that a row must all meet to take part."""

    rows: list[Condition] = Field(default_factory=list)

    @abstractmethod
    def reads(self) -> list[str]:
        """The columns that the analysis reads, apart from those in `rows`. `*` is any text."""

    @abstractmethod
    def run(self, corpus: Corpus) -> Result:
        """Analyse a corpus whose `words` have the predictors."""

    def run_widths(
        self, corpora: Iterable[tuple[int | None, Corpus]]
    ) -> Iterator[tuple[int | None, Result]]:
        """A result for each beam width."""
        return ((k, self.run(corpus)) for k, corpus in corpora)

    def derives(self) -> list[str]:
        """The columns that the analysis adds for itself."""
        return []

    def columns(self) -> set[str]:
        """Every column that the result depends on."""
        return {*self.reads(), *condition_columns(self.rows)}
