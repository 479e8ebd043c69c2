"""A project's parameters, and where its stages keep their files. dvc.yaml has the same paths."""

import json
from pathlib import Path
from typing import Any

import yaml

from readlab.errors import ReadlabError

CONF = Path("conf")
DATA = Path("data")
PARAMS = Path("params.yaml")
RESULTS = Path("results")
COMPOSED = RESULTS / "composed.txt"
REPORT = RESULTS / "report"
# The one variant of the family "joint", which has every model's predictors.
ALL = "all"


def read_params() -> dict[str, Any]:
    if not PARAMS.is_file():
        raise ReadlabError(f"There is no {PARAMS} here. Run this in the project's top folder.")
    return yaml.safe_load(PARAMS.read_bytes())


def require_inside(path: Path, folder: Path) -> None:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise ReadlabError(f"Put {path} in {folder}/, where DVC notices when it changes.")


def code_file(stage: str) -> Path:
    return RESULTS / "code" / f"{stage}.txt"


def corpus_file(corpus: str, table: str) -> Path:
    """`table` is "words", "readings" or "controls"."""
    return RESULTS / "corpus" / corpus / f"{table}.parquet"


def exclusions_file(corpus: str) -> Path:
    return RESULTS / "corpus" / corpus / "exclusions.csv"


def model_file(parser: str) -> Path:
    return RESULTS / "parser" / parser / "model.zip"


def withheld_file(parser: str) -> Path:
    return RESULTS / "parser" / parser / "withheld.csv"


def revision_file(lm: str) -> Path:
    return RESULTS / "lm" / lm / "revision.txt"


def predictor_folder(family: str, variant: str, corpus: str) -> Path:
    """What one variant of a `family` of models ("parser", "lm" or "joint") yields on a corpus."""
    return RESULTS / family / variant / corpus


def metrics_file(family: str, variant: str, name: str) -> Path:
    """`name` is a corpus, or "accuracy", "withheld" or "counts"."""
    return Path("metrics", family, variant, f"{name}.json")


def created(path: Path) -> Path:
    """`path`, with its folder made. Stages write in place: DVC takes no output of a failed one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_withheld_ids(parser: str, ids: list[str]) -> None:
    created(withheld_file(parser).with_suffix(".json")).write_text(json.dumps(ids))


def read_withheld_ids(parser: str) -> list[str]:
    return json.loads(withheld_file(parser).with_suffix(".json").read_bytes())
