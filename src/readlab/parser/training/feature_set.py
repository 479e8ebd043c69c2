"""Feature sets: YAML files of templates and training settings."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from readlab.errors import ReadlabError, unknown
from readlab.io.files import read_text
from readlab.parser.model.templates import atoms_of, columns_of
from readlab.parser.model.tokens import CHUNK_IDS, FEATS

log = logging.getLogger(__name__)

FOLDER = Path(__file__).parent / "feature_sets"
BUNDLED = ("generative", "paper", "simple", "best", "incremental", "gnp", "transitivity")
_CHOICES = {"learner": ("derivations", "oracle", "beam"), "annotation": ("gold", "tagged", "both")}
_CASE_TEMPLATES = ["b0-1.shape", "b0-1.shape b0-2.shape"]
_PREDICTING = ("next_tag_templates", "next_group_templates", "next_word_templates")
_ALL_FEATS = FEATS + "*"


@dataclass(frozen=True)
class FeatureSet:
    """The keys of a feature set's file. `feature_sets/defaults.yaml` explains each."""

    templates: list[str]
    templates_left_out: list[str]
    label_templates: list[str]
    lowering_templates: list[str]
    tag_templates: list[str]
    attribute_templates: list[str]
    next_tag_templates: list[str]
    next_group_templates: list[str]
    next_word_templates: list[str]
    morphology: list[str]
    feats_left_out: list[str]
    verbs: list[str]
    objects: list[str]
    incremental: bool
    generative: bool
    nonprojective: bool
    annotation: str
    learner: str
    inverse_penalty: float
    epochs: int
    rate: float
    dropout: float

    @property
    def word_templates(self) -> list[list[str]]:
        """The templates of each step by which a generative parser predicts a word."""
        steps = [self.next_tag_templates, self.next_group_templates, self.next_word_templates]
        return [*steps, _CASE_TEMPLATES] if self.generative else []

    @property
    def columns(self) -> list[str]:
        """The token columns that the parser reads."""
        own = [self.templates, self.label_templates, self.lowering_templates, *self.word_templates]
        return columns_of([template for templates in own for template in templates])

    def fitted_to(self, columns: Collection[str], labelled: bool) -> "FeatureSet":
        """With `feats.*` spelled out, and without templates on what the treebank lacks."""
        lacking: set[str] = set()
        changes: dict[str, Any] = {}
        known = {name.casefold(): name for name in columns}
        wanted = [c for c in columns if c.startswith(FEATS)]
        left_out = {(FEATS + name).casefold() for name in self.feats_left_out}
        wanted = [name for name in wanted if name.casefold() not in left_out]

        def fit(template: str) -> str | None:
            parts = []
            for text, atom in zip(template.split(), atoms_of(template), strict=False):
                name = known.get(atom.name.casefold(), atom.name)
                if self.generative and name in ("chunk", *CHUNK_IDS):
                    return None  # A word and its tag do not tell its chunk.
                if (name.startswith(FEATS) and name not in columns) or (
                    name == "chunk" and not any(ids in columns for ids in CHUNK_IDS)
                ):
                    lacking.add(name)
                    return None
                if (name == "label" and not labelled) or (self.incremental and atom.looks_ahead):
                    return None
                parts.append(text.removesuffix(atom.name) + name)
            return " ".join(parts) or template

        for key in ("templates", "label_templates", "lowering_templates", *_PREDICTING):
            spelled = [
                template.replace(_ALL_FEATS, name)
                for template in (
                    getattr(self, key) if self.generative or key not in _PREDICTING else []
                )
                for name in (wanted if _ALL_FEATS in template else [""])
            ]
            changes[key] = list(dict.fromkeys(filter(None, map(fit, ["bias", *spelled]))))
        if lacking:
            log.info(
                "Skipping templates on what the treebank lacks: %s.", ", ".join(sorted(lacking))
            )
        attributes = (known.get((FEATS + name).casefold()) for name in self.morphology)
        changes["morphology"] = list(dict.fromkeys(filter(None, attributes)))
        changes["next_word_templates"].remove("bias")  # The priors are the words' frequencies.
        changes["label_templates"] *= labelled
        changes["lowering_templates"] *= self.nonprojective
        return replace(self, **changes)


def load_feature_set(features: str | PathLike[str]) -> FeatureSet:
    """A bundled feature set by its name, or a user's by its path."""
    path = _locate(features, Path())
    settings = _read(FOLDER / "defaults.yaml")
    for file, own in _chain(path, []):
        settings = _extended(settings, own, file)
    try:
        result = FeatureSet(**settings)
        _check(result)
    except ReadlabError as error:
        raise ReadlabError(f"{path}: {error}") from None
    return result


def feature_files(features: str | PathLike[str]) -> list[Path]:
    """The user's own files that a feature set reads: its file, and each that it `extends`."""
    chain = _chain(_locate(features, Path()), [])
    return [path for path, _ in reversed(chain) if path.parent != FOLDER]


def _locate(features: str | PathLike[str], folder: Path) -> Path:
    if features in BUNDLED:
        return FOLDER / f"{features}.yaml"
    path = folder / features
    if path.is_file():
        return path
    if path.suffix:
        raise ReadlabError(f"There is no feature set file at {path}.")
    raise unknown("feature set", str(features), BUNDLED)


def _chain(path: Path, children: Sequence[Path]) -> list[tuple[Path, dict[str, Any]]]:
    """The files that `path` extends, from the most basic, and then itself, with their settings."""
    if path.resolve() in children:
        raise ReadlabError(f"{path} extends itself.")
    own = _read(path)
    if "extends" not in own:
        return [(path, own)]
    parent = _locate(str(own.pop("extends") or ""), path.parent)
    return [*_chain(parent, [*children, path.resolve()]), (path, own)]


def _extended(settings: dict[str, Any], own: dict[str, Any], path: Path) -> dict[str, Any]:
    """The settings of the file at `path` on top of earlier ones, to whose `templates` it adds."""
    for key, value in own.items():
        if key not in settings:
            raise ReadlabError(f"{path}: {unknown('setting', str(key), ['extends', *settings])}")
        kind = type(settings[key])
        fits = type(value) is kind or (kind is float and type(value) is int)
        if not fits or (kind is list and not all(isinstance(item, str) for item in value)):
            example = "a list of texts" if kind is list else f"a value like {settings[key]!r}"
            raise ReadlabError(f"{path}: {key} must be {example}.")
    for template in (dropped := own.get("templates_left_out", [])):
        if template not in settings["templates"]:
            raise ReadlabError(f"{path}: {unknown('template', template, settings['templates'])}")
    kept = [template for template in settings["templates"] if template not in dropped]
    return settings | own | {"templates": kept + own.get("templates", [])}


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise ReadlabError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise ReadlabError(f"{path} must hold settings, such as `templates:` and then a list.")
    return settings


def _check(features: FeatureSet) -> None:
    for key, choices in _CHOICES.items():
        if getattr(features, key) not in choices:
            raise unknown(key, getattr(features, key), choices)
    for key, most in {"inverse_penalty": 1_000_000, "epochs": 1_000, "rate": 10}.items():
        if not 0 < getattr(features, key) <= most:
            raise ReadlabError(f"{key} must be above 0 and at most {most:,}.")
    if not 0 <= features.dropout < 1:
        raise ReadlabError("dropout must be at least 0 and below 1.")
    if not features.templates:
        raise ReadlabError("There are no templates.")
    for field in fields(features):
        if field.name.endswith("templates"):
            for template in getattr(features, field.name):
                atoms_of(template.replace(".self", ".pos"))
    if features.generative and (not features.incremental or features.learner == "beam"):
        raise ReadlabError(
            "A generative set needs `incremental: true`, and a `learner` other than beam. "
            "Begin with `extends: generative`."
        )
    if features.incremental:
        if features.annotation != "tagged":
            raise ReadlabError("An incremental set needs `annotation: tagged`: gold looks ahead.")
        for template in features.templates:
            if any(atom.looks_ahead for atom in atoms_of(template)):
                raise ReadlabError(f"The set is incremental, but {template!r} looks ahead.")
