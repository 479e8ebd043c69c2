"""What the analyses with mixed models share: measures, z-scores and the rows that are fitted."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.analysis.base import Analysis
from readlab.corpus.conditions import Condition, condition_columns, select
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.stats.formula import columns_of

MEASURE = "{measure}"


class Modelling(Analysis):
    """In order: `rows` are chosen, `standardize` is z-scored over them, and `fitted_rows` are
    chosen. Each of `measures` takes the place of {measure} in those and in formulas."""

    measures: list[str] = Field(min_length=1)
    standardize: list[str] = Field(default_factory=list)
    fitted_rows: list[Condition] = Field(default_factory=list)
    family: Literal["gaussian", "binomial"] = "gaussian"
    contrasts: dict[str, str | dict[str, dict[str, float]]] = Field(default_factory=dict)

    @abstractmethod
    def all_formulas(self) -> list[str]:
        """Every formula that is fitted."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        columns = self._model_columns()
        for name in set(self.standardize).difference(columns):
            raise unknown("formula column", name, columns)
        for formula in [formula for formula in self.all_formulas() if MEASURE not in formula]:
            if len(self.measures) > 1:
                raise ReadlabError(f"With several measures, write {MEASURE} in the formula.")
            if plain(self.measures[0]) not in map(plain, columns_of(formula)):
                raise ReadlabError(
                    f"The results would be labelled {self.measures[0]}, which the formula does not "
                    f"have. Correct `measures`, or write {MEASURE} in the formula."
                )
        return self

    def reads(self) -> list[str]:
        return self._model_columns()

    def _model_columns(self) -> list[str]:
        return [
            column
            for measure in self.measures
            for formula in self.all_formulas()
            for column in (
                *columns_of(for_measure(formula, measure)),
                *condition_columns(self._fitted_rows(measure)),
            )
        ]

    def _fitted_rows(self, measure: str) -> list[str]:
        return [for_measure(condition, measure) for condition in self.fitted_rows]

    def _options(self) -> dict[str, Any]:
        return {"family": self.family, "contrasts": self.contrasts}

    def _by_measure(
        self, joined: pd.DataFrame
    ) -> Iterator[tuple[str, pd.DataFrame, dict[str, int]]]:
        """Each measure, the rows to fit, and the number that each condition removed."""
        table = with_numbers(with_columns(joined, self._model_columns()), self.standardize)
        table, removed = select(table, self.rows)
        standardized = table.assign(**{name: _z_scores(table[name]) for name in self.standardize})
        for measure in self.measures:
            # Conditions speak of a column's own values, not of its z-scores.
            rows, unfitted = select(table, self._fitted_rows(measure))
            counts = removed | {why: n + removed.get(why, 0) for why, n in unfitted.items()}
            yield measure, standardized.loc[rows.index], counts


def for_measure(text: str, measure: str) -> str:
    return text.replace(MEASURE, measure)


def describe_dropped(counts: dict[str, int]) -> str:
    return "; ".join(f"{count} {reason}" for reason, count in counts.items())


def _z_scores(column: pd.Series) -> pd.Series:
    if column.nunique() < 2:
        raise ReadlabError(f"Cannot standardize {column.name!r}: it is constant.")
    return (column - column.mean()) / column.std()
