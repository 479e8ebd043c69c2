"""A user's plain function of the joined table, as an analysis."""

import inspect
from collections.abc import Callable
from typing import Any, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.analysis.base import Analysis, PredictedCorpus, Result
from readlab.errors import ReadlabError
from readlab.own_code import load_target


class FunctionAnalysis(Analysis):
    """Calls `_target_` with the chosen readings and their words' columns, and with `arguments` as
    keywords. It returns a table. `reads` lists the columns that it needs; by default, all."""

    needed: list[str] = Field(default=["*"], alias="reads")
    arguments: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """Every key that is not a setting of all analyses becomes one of the `arguments`."""
        own = {field.alias or name for name, field in cls.model_fields.items()} - {"arguments"}
        arguments = {key: value for key, value in settings.items() if key not in own}
        shared = {key: value for key, value in settings.items() if key in own}
        return cls.model_validate(shared | {"arguments": arguments})

    @model_validator(mode="after")
    def _takes_the_arguments(self) -> Self:
        try:
            inspect.signature(self._function()).bind(pd.DataFrame(), **self.arguments)
        except TypeError as error:
            raise ReadlabError(
                f"{self.target} cannot be called with a table and these settings: {error}."
            ) from None
        return self

    def reads(self) -> list[str]:
        return self.needed

    def run(self, corpus: PredictedCorpus) -> Result:
        table = self.chosen(corpus.joined())
        # A run records only the predictors that `reads` names, so the others are hidden.
        unread = set(corpus.columns).difference(self.reads_among(corpus.columns))
        result = self._function()(table.drop(columns=list(unread)), **self.arguments)
        if isinstance(result, pd.Series):
            result = result.to_frame("value" if result.name is None else result.name)
        if not isinstance(result, pd.DataFrame):
            raise ReadlabError(
                f"{self.target} must return a pandas DataFrame, not {type(result).__name__}."
            )
        return Result(_tidy(result))

    def _function(self) -> Callable[..., Any]:
        return load_target(str(self.target))


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """The table with text as its columns' names, and with the labels of its rows as columns, as
    `groupby`, `pivot_table` and `describe` leave them in the index."""
    names = ["_".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in table.columns]
    table = table.set_axis(names, axis="columns")
    labelled = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
    return table.reset_index(drop=not labelled or set(table.index.names) <= set(names))
