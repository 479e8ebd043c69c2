"""What a configuration must look like. docs/configuration.md explains each key."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from readlab.analysis.kinds import AnyAnalysis
from readlab.corpus.named import READERS
from readlab.errors import ReadlabError, unknown
from readlab.lm.settings import Method
from readlab.parser.predictors import Retrieval
from readlab.parser.training import BUNDLED, load_feature_set
from readlab.settings import Settings

# Names become parts of paths, stage names and commands.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_]+$")]


class CorpusSettings(Settings):
    format: str
    folder: str

    @model_validator(mode="after")
    def _known_format(self) -> Self:
        if self.format not in READERS:
            raise unknown("corpus format", self.format, READERS)
        return self


class TreebankSettings(Settings):
    name: Name
    train: str
    test: str
    withhold: list[str]
    similarity: float = Field(gt=0, le=1)


class ParserSettings(Settings):
    features: str
    labelled: bool
    from_text: bool

    @model_validator(mode="after")
    def _tracked_features(self) -> Self:
        if self.features not in BUNDLED and Path(self.features).suffix:
            _require_inside(self.features, "conf/features")
        load_feature_set(self.features)
        return self


class BeamSettings(Settings):
    k: list[PositiveInt] = Field(min_length=1)
    unit: Literal["bits", "nats"]
    retrieval: Retrieval

    @model_validator(mode="after")
    def _distinct_widths(self) -> Self:
        if len(set(self.k)) < len(self.k):
            raise ReadlabError("k lists a width twice.")
        return self


class LanguageModelSettings(Method):
    model: str
    revision: str | None

    @model_validator(mode="after")
    def _tracked_folder(self) -> Self:
        if Path(self.model).is_dir():
            _require_inside(self.model, "data")
        return self


class Configuration(Settings):
    name: str
    simulated: bool
    corpus: dict[Name, CorpusSettings]
    treebank: TreebankSettings
    parser: dict[Name, ParserSettings]
    beam: BeamSettings
    lm: dict[Name, LanguageModelSettings]
    analysis: dict[Literal["parser", "lm", "contrast"], dict[Name, dict[Name, AnyAnalysis]]]
    plan: dict[Literal["parsers", "parsed", "lms", "scored", "contrasted"], list[Name]]

    @model_validator(mode="after")
    def _analyses_have_corpora(self) -> Self:
        for by_corpus in self.analysis.values():
            for corpus in by_corpus.keys() - self.corpus.keys():
                raise ReadlabError(
                    f"An analysis is of the corpus {corpus!r}, which the group `corpus` lacks."
                )
        for corpus in self.analysis["contrast"].keys() - self.analysis["lm"].keys():
            raise ReadlabError(f"analysis.contrast.{corpus} needs analysis.lm.{corpus} beside it.")
        if self.analysis["contrast"] and not self.lm:
            raise ReadlabError("With no language model, leave out the analyses that contrast them.")
        return self


def _require_inside(path: str, folder: str) -> None:
    if not Path(path).resolve().is_relative_to(Path(folder).resolve()):
        raise ReadlabError(f"Put {path} in {folder}/, where DVC notices when it changes.")
