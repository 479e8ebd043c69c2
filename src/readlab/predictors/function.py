"""A plain function as a Predictor, and the making of any predictor from its settings."""

import inspect
from typing import Any

import pandas as pd
from pydantic import Field

from readlab.errors import ReadlabError
from readlab.own_code import TARGET, load_target
from readlab.predictors.base import Column, Predictor


class Function(Predictor):
    """The function `target`, which is called with the words and `arguments`.

    If any columns are `declared`, only those are taken from what it returns.
    """

    target: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    declared: dict[str, Column] = Field(default_factory=dict, alias="columns")

    def columns(self) -> dict[str, Column]:
        return self.declared

    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        return load_target(self.target)(words, **self.arguments)

    def parameters(self, version: str) -> dict[str, Any]:
        return {"function": self.target, **self.arguments}


def make_predictor(settings: dict[str, Any], place: str = "") -> Predictor:
    """The predictor that `_target_` names, with the other settings. `place` is their key."""
    target, rest = settings[TARGET], {key: x for key, x in settings.items() if key != TARGET}
    if not target:
        raise ReadlabError(
            f"{place} needs a `file` of norms, or a function's name under `{TARGET}`."
        )
    found = load_target(target)
    if isinstance(found, type) and issubclass(found, Predictor):
        for method in sorted(found.__abstractmethods__):
            raise ReadlabError(f"{place}: {target} needs a method `{method}`.")
        return found.checked(rest, place)
    columns = rest.pop("columns", {})
    try:
        inspect.signature(found).bind("words", **rest)
    except TypeError as error:
        raise ReadlabError(
            f"{place}: {target} must take the words, and then the other settings by name: {error}."
        ) from None
    return Function.checked({"target": target, "arguments": rest, "columns": columns}, place)
