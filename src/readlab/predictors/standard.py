"""The predictors that need no model: the usual controls, and norms from a file."""

from pathlib import Path
from typing import Literal

import pandas as pd

from readlab.corpus.inputs import read_words
from readlab.predictors.base import Column, Predictor
from readlab.predictors.controls import controls


class Controls(Predictor):
    """Length and position, and frequencies in `language` or from the text `counts_from`.

    `context` says how far spillover reaches.
    """

    language: str | None = None
    counts_from: str | None = None
    encoding: str | None = None
    context: Literal["sentence", "text"] = "sentence"

    def columns(self) -> dict[str, Column]:
        columns = {
            "word_length": Column(label="word length", unit="characters"),
            "word_position": Column(label="position in the sentence", unit="words"),
        }
        if self.language or self.counts_from:
            columns["word_frequency"] = Column(label="word frequency", unit="Zipf")
        if self.counts_from:
            columns["bigram_frequency"] = Column(label="bigram frequency", unit="Zipf")
        return columns

    def files(self) -> list[Path]:
        return [Path(self.counts_from)] if self.counts_from else []

    def topics(self) -> dict[str, str]:
        return {"wordfreq": ""} if self.language else {}

    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        source = self.counts_from
        reference = read_words(source, encoding=self.encoding) if source else None
        return controls(words, language=self.language, counts_from=reference)
