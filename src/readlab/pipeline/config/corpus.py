"""A corpus in a project: its files and exclusions, and the controls that its words get."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from readlab.corpus.settings import CorpusSettings
from readlab.pipeline.project import DATA, require_inside
from readlab.predictors.standard import Controls


class TrackedCorpus(CorpusSettings):
    folder: str = str(DATA)
    controls: Controls = Controls()

    @model_validator(mode="after")
    def _tracked_files(self) -> Self:
        for path in [Path(self.folder), *self.controls.files()]:
            require_inside(path, DATA)
        return self
