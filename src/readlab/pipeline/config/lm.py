"""A language model, and the predictors that it gives."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from readlab.lm.settings import Method, SurprisalMethod
from readlab.pipeline.project import DATA, require_inside

Predictor = Literal["surprisal", "importance"]
_KEYS = {"surprisal": set(SurprisalMethod.model_fields), "importance": set(Method.model_fields)}
_COLUMNS = {"surprisal": ["lm_surprisal", "lm_entropy"], "importance": ["saliency", "attention"]}


class LanguageModelSettings(Method, SurprisalMethod):
    """`text` is the column of the words that it reads."""

    model: str
    revision: str | None = None
    predictors: list[Predictor] = Field(default=["importance"], min_length=1)
    text: str = "word"

    @model_validator(mode="after")
    def _tracked_folder(self) -> Self:
        if Path(self.model).is_dir():
            require_inside(Path(self.model), DATA)
        return self

    def method(self, predictor: Predictor) -> dict[str, Any]:
        """The settings that this predictor depends on."""
        return self.model_dump(include=_KEYS[predictor])

    def columns(self) -> list[str]:
        return [column for predictor in self.predictors for column in _COLUMNS[predictor]]
