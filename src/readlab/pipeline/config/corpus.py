"""A corpus's files and exclusions, and the controls that its words get."""

from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from readlab.corpus.settings import CorpusSettings
from readlab.pipeline.project import DATA, require_inside
from readlab.settings import Settings


class ControlSettings(Settings):
    """`counts_from` is a file, from the project's top. `context` is how far spillover reaches."""

    language: str | None = None
    counts_from: str | None = None
    context: Literal["sentence", "text"] = "sentence"


class TrackedCorpus(CorpusSettings):
    folder: str = str(DATA)
    controls: ControlSettings = ControlSettings()

    @model_validator(mode="after")
    def _tracked_files(self) -> Self:
        for path in filter(None, [self.folder, self.controls.counts_from]):
            require_inside(Path(path), DATA)
        return self
