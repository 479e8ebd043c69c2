"""A mixed model of reading times, for one measure or several."""

from typing import Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.analysis.base import Analysis, Result
from readlab.corpus.conditions import Condition, condition_columns, select
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import with_columns, with_numbers
from readlab.errors import ReadlabError, unknown
from readlab.stats.fitting import fit
from readlab.stats.formula import columns_of

MEASURE = "{measure}"


class Regression(Analysis):
    """In order: `rows` are chosen, `standardize` is z-scored over them, `fitted_rows` are chosen,
    and `formula` is fitted by REML. Each of `measures` takes the place of {measure} in the last
    two. The terms in `report` (all, if none) become metrics."""

    kind: Literal["regression"]
    formula: str
    measures: list[str] = Field(min_length=1)
    standardize: list[str] = Field(default_factory=list)
    fitted_rows: list[Condition] = Field(default_factory=list)
    report: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _standardizes_its_own_columns(self) -> Self:
        columns = self.reads()
        for name in set(self.standardize).difference(columns):
            raise unknown("formula column", name, columns)
        return self

    def reads(self) -> list[str]:
        return [
            column
            for formula, conditions in map(self._for_measure, self.measures)
            for column in (*columns_of(formula), *condition_columns(conditions))
        ]

    def run(self, corpus: Corpus) -> Result:
        table = with_numbers(with_columns(corpus.joined(), self.reads()), self.standardize)
        table, removed = select(table, self.rows)
        standardized = table.assign(**{name: _z_scores(table[name]) for name in self.standardize})
        tables = []
        metrics: dict[str, float] = {}
        for measure in self.measures:
            formula, conditions = self._for_measure(measure)
            # Conditions speak of a column's own values, not of its z-scores.
            rows, unfitted = select(table, conditions)
            model = fit(standardized.loc[rows.index], formula)
            dropped = removed | unfitted | model.dropped
            facts = {"n": model.n, "converged": model.converged, "singular": model.singular}
            tables.append(
                model.coefficients.assign(
                    **facts,
                    criterion=model.criterion,
                    dropped="; ".join(f"{count} {reason}" for reason, count in dropped.items()),
                    formula=formula,
                )
            )
            tables[-1].insert(0, "measure", measure)
            figures = facts | self._reported(model.coefficients.set_index("term"))
            metrics |= {f"{measure}/{name}": float(value) for name, value in figures.items()}
        return Result(pd.concat(tables, ignore_index=True), metrics)

    def _for_measure(self, measure: str) -> tuple[str, list[str]]:
        conditions = [condition.replace(MEASURE, measure) for condition in self.fitted_rows]
        return self.formula.replace(MEASURE, measure), conditions

    def _reported(self, coefficients: pd.DataFrame) -> dict[str, float]:
        for term in self.report:
            if term not in coefficients.index:
                raise unknown("term", term, coefficients.index)
        names = {"estimate": "estimate", "se": "se", "t": "statistic", "p": "p"}
        return {
            f"{term}/{name}": coefficients[column][term]
            for term in self.report or coefficients.index
            for name, column in names.items()
        }


def _z_scores(column: pd.Series) -> pd.Series:
    if column.nunique() < 2:
        raise ReadlabError(f"Cannot standardize {column.name!r}: it is constant.")
    return (column - column.mean()) / column.std()
