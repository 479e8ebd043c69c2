"""What a configuration must look like. docs/configuration.md explains each key."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from readlab.analysis.kinds import AnyAnalysis
from readlab.errors import ReadlabError, unknown
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.config.groups import GROUPS
from readlab.pipeline.config.plan import Model, predictors, settings_of
from readlab.pipeline.project import DATA, JOINT, require_inside
from readlab.predictors.base import Predictor
from readlab.predictors.function import make_predictor
from readlab.settings import Settings

# Names become parts of paths, stage names, commands and columns.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]+$")]
Analyses = Annotated[dict[Name, AnyAnalysis], Field(min_length=1)]
Group = dict[Name, dict[str, Any]]


class Plan(Settings):
    """The corpora that the parsers and the language models read, unless one names its own."""

    parsed: list[Name]
    scored: list[Name]


class Configuration(Settings):
    """The predictors' own classes check the entries of the groups, `treebank` and `beam`."""

    name: str
    simulated: bool
    corpus: dict[Name, TrackedCorpus] = Field(min_length=1)
    treebank: dict[str, Any] | str | None
    parser: Group
    beam: dict[str, Any]
    lm: Group
    predictor: Group
    analysis: dict[str, dict[Name, Analyses]]
    plan: Plan
    jobs: dict[str, Any]

    @cached_property
    def predictors(self) -> list[tuple[Model, Predictor]]:
        params = {"jobs": self.jobs}
        return [
            (model, make_predictor(settings_of(params, model), f"{model.family}.{model.variant}"))
            for model in predictors(params)
        ]

    @field_validator("analysis", mode="before")
    @classmethod
    def _known_groups(cls, analysis: Any) -> Any:
        for group in set(analysis if isinstance(analysis, dict) else []) - {*GROUPS, JOINT}:
            raise unknown("group of analyses", str(group), [*GROUPS, JOINT])
        return analysis

    @model_validator(mode="after")
    def _predictors_are_sound(self) -> Self:
        if self.jobs["train"]:
            # This imports numba, which a study with no parser need not wait for.
            from readlab.pipeline.config.training import check_training_settings

            check_training_settings(self.jobs, self.beam)
        for model, predictor in self.predictors:
            with at_key(f"{model.family}.{model.variant}"):
                for path in [] if model.trained else predictor.files():
                    require_inside(path, DATA)
        return self

    @model_validator(mode="after")
    def _corpora_exist(self) -> Self:
        for group, analyses in self.analysis.items():
            for corpus in analyses.keys() - self.corpus.keys():
                raise ReadlabError(
                    f"analysis.{group} is of the corpus {corpus!r}, which the group `corpus` lacks."
                )
            members = [model for model, _ in self.predictors if model.family == group]
            for corpus in analyses.keys() - {c for m in members for c in m.read} if members else []:
                raise ReadlabError(
                    f"analysis.{group}.{corpus} cannot run, since nothing in `{group}` reads that "
                    "corpus. Add it to the `corpora` of one."
                )
        for model, _ in self.predictors:
            with at_key(f"{model.family}.{model.variant}.corpora"):
                for corpus in set(model.read) - self.corpus.keys():
                    raise unknown("corpus", corpus, self.corpus)
        return self


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Start the message of a fault in the block with the key of the setting that has it."""
    try:
        yield
    except ReadlabError as error:
        raise ReadlabError(f"{key}: {error}") from error
