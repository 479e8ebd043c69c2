"""The interface that every predictor shares, whether it is readlab's or a user's own."""

from abc import abstractmethod
from dataclasses import dataclass, field

import pandas as pd

from readlab.settings import Settings


class Column(Settings):
    """What a predictor says about one of its columns.

    `label` is its name in print, and `unit` its unit, if it has one. `looks_ahead` says that a
    word's value depends on later words. `by_width` says that it has a value for each beam width.
    """

    label: str = ""
    unit: str = ""
    looks_ahead: bool = False
    by_width: bool = False


@dataclass(frozen=True)
class Predictions:
    """What one or several predictors made of a corpus's words.

    `table` has `sentence_id`, `word_index` and each of `columns`. If a column is `by_width`, the
    words come once for each value of a further column, `k`. `details` are tables with other rows,
    such as a parser's `trees`.
    """

    table: pd.DataFrame
    columns: dict[str, Column]
    details: dict[str, pd.DataFrame] = field(default_factory=dict)


class Predictor(Settings):
    """Takes a table of words, and gives columns on the same rows. Its fields are its settings."""

    @abstractmethod
    def columns(self) -> dict[str, Column]:
        """The columns that it adds, by name."""

    @abstractmethod
    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        """`words` with those columns."""
