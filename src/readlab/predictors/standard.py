"""The predictors that need no model: the usual controls, and norms from a file."""

from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from readlab.corpus.inputs import read_words
from readlab.corpus.norms import NormsSettings, join_norms, read_norms, value_columns
from readlab.corpus.study.sources import find_files
from readlab.io.columns import plain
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


class Norms(Predictor):
    """Columns from the file `source`, which lies in `folder`, with what is `declared` of them."""

    folder: Path
    source: NormsSettings
    declared: dict[str, Column] = Field(default_factory=dict)

    def columns(self) -> dict[str, Column]:
        names = value_columns(read_norms(self.source, self.folder))
        declared = {plain(name): column for name, column in self.declared.items()}
        return {name: declared.get(plain(name), Column()) for name in names}

    def files(self) -> list[Path]:
        return find_files(self.folder, self.source.files)

    def parameters(self, version: str) -> dict[str, Any]:
        return self.source.model_dump(mode="json") | {"revision": version}

    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        table = read_norms(self.source, self.folder)
        # The corpus may have a column of the same name, since this one gets its predictor's too.
        taken = set(map(plain, value_columns(table)))
        others = [name for name in words.columns if plain(name) not in taken]
        return join_norms(words[others], table, self.source)
