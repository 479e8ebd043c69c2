"""A language model as a Predictor."""

from pathlib import Path
from typing import ClassVar, Literal, Self

import pandas as pd
from pydantic import Field

from readlab.corpus.words import KEY
from readlab.lm.revision import exact_revision, is_masked
from readlab.lm.settings import Method, SurprisalMethod
from readlab.predictors.base import Column, Predictions, Predictor
from readlab.predictors.model_input import model_input


class LanguageModel(Predictor, Method, SurprisalMethod):
    """`model` is a name on Hugging Face or a folder. `text` is the column of the words that it
    reads. The other settings are those of `readlab.surprisal` and `readlab.importance`."""

    slow: ClassVar[bool] = True

    model: str
    revision: str | None = None
    predictors: list[Literal["surprisal", "importance"]] = Field(["importance"], min_length=1)
    text: str = "word"

    def columns(self) -> dict[str, Column]:
        columns = {}
        if "surprisal" in self.predictors:
            masked = is_masked(self.model, self.revision)
            labels = {"lm_surprisal": "pseudo-" * masked + "surprisal", "lm_entropy": "entropy"}
            for name, label in labels.items():
                columns[name] = Column(label=label, unit=self.unit, looks_ahead=masked)
        if "importance" in self.predictors:
            # In a left-to-right model too, a word's importance is that for the words after it.
            for name in ("saliency", "attention"):
                columns[name] = Column(label=name, looks_ahead=True)
        return columns

    def files(self) -> list[Path]:
        return [Path(self.model)] if Path(self.model).is_dir() else []

    def version(self) -> str:
        return exact_revision(self.model, self.revision)

    def at_version(self, version: str) -> Self:
        return self.model_copy(update={"revision": version})

    def topics(self) -> dict[str, str]:
        model = {f"model {self.model.rpartition('/')[2]}": f"the model {self.model}"}
        return model | dict.fromkeys(["lm", *self.predictors], "")

    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        return words.join(self.predictions(words).table.drop(columns=KEY))

    def predictions(self, words: pd.DataFrame, checkpoint: Path | None = None) -> Predictions:
        from readlab.lm.importance import importance
        from readlab.lm.surprisal import surprisal

        table, columns = model_input(words, self.text), self.columns()
        if "surprisal" in self.predictors:
            method = self.model_dump(include=set(SurprisalMethod.model_fields))
            table = surprisal(table, self.model, revision=self.revision, **method)
        if "importance" in self.predictors:
            method = self.model_dump(include=set(Method.model_fields)) | {"checkpoint": checkpoint}
            table = importance(table, self.model, revision=self.revision, **method)
        return Predictions(table[[*KEY, *columns]], columns)

    def columns_on(self, words: pd.DataFrame) -> dict[str, Column]:
        model_input(words, self.text)
        return self.columns()
