"""What a configuration must look like. docs/configuration.md explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from readlab.analysis.kinds import AnyAnalysis
from readlab.errors import ReadlabError, unknown
from readlab.parser.training import BUNDLED, load_feature_set
from readlab.pipeline.config.beam import BeamSettings
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.config.lm import LanguageModelSettings
from readlab.pipeline.config.parser import ParserSettings
from readlab.pipeline.config.treebank import TreebankSettings
from readlab.pipeline.project import CONF, require_inside
from readlab.settings import Settings

FAMILIES = ("parser", "lm", "joint")
# Names become parts of paths, stage names, commands and columns.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]+$")]
Analyses = Annotated[dict[Name, AnyAnalysis], Field(min_length=1)]


class Plan(Settings):
    """What dvc.yaml loops over: the models, the corpora that they read, and those analysed."""

    parsers: list[Name]
    lms: list[Name]
    parsed: list[Name]
    scored: list[Name]
    fitted: list[Name]
    correlated: list[Name]
    joined: list[Name]


class Configuration(Settings):
    name: str
    simulated: bool
    corpus: dict[Name, TrackedCorpus] = Field(min_length=1)
    treebank: TreebankSettings | None
    parser: dict[Name, ParserSettings]
    beam: BeamSettings
    lm: dict[Name, LanguageModelSettings]
    analysis: dict[Literal["parser", "lm", "joint"], dict[Name, Analyses]]
    plan: Plan

    @field_validator("analysis", mode="before")
    @classmethod
    def _known_families(cls, analysis: Any) -> Any:
        for family in set(analysis if isinstance(analysis, dict) else []).difference(FAMILIES):
            raise unknown("family of analyses", str(family), FAMILIES)
        return analysis

    @model_validator(mode="after")
    def _parsers_can_be_trained(self) -> Self:
        if self.parser and not self.treebank:
            raise ReadlabError("A parser needs a `treebank`, with a `train` and a `test` file.")
        for parser in self.parser.values():
            if parser.features not in BUNDLED and Path(parser.features).suffix:
                require_inside(Path(parser.features), CONF / "features")
            load_feature_set(parser.features)
        return self

    @model_validator(mode="after")
    def _analyses_have_corpora(self) -> Self:
        plan = self.plan
        named = {*plan.parsed, *plan.scored, *plan.fitted, *plan.correlated, *plan.joined}
        for corpus in named - self.corpus.keys():
            raise ReadlabError(
                f"An analysis is of the corpus {corpus!r}, which the group `corpus` lacks."
            )
        for corpus in ({*plan.fitted} - {*plan.parsed}) | ({*plan.correlated} - {*plan.scored}):
            raise ReadlabError(f"The plan analyses {corpus!r} with a model that does not read it.")
        return self
