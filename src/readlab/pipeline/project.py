"""A project's parameters, and where its stages keep their files. dvc.yaml has the same paths."""

import json
from pathlib import Path
from typing import Any

import yaml

from readlab.errors import ReadlabError

CONF = Path("conf")
PARAMS = Path("params.yaml")
RESULTS = Path("results")
COMPOSED = RESULTS / "composed.txt"
WITHHELD = RESULTS / "treebank/withheld.csv"
WITHHELD_COUNTS = Path("metrics/withheld.json")


def read_params() -> dict[str, Any]:
    if not PARAMS.is_file():
        raise ReadlabError(f"There is no {PARAMS} here. Run this in the project's top folder.")
    return yaml.safe_load(PARAMS.read_bytes())


def corpus_file(corpus: str, table: str) -> Path:
    return RESULTS / "corpus" / corpus / f"{table}.parquet"


def model_file(parser: str) -> Path:
    return RESULTS / "parser" / parser / "model.zip"


def revision_file(lm: str) -> Path:
    return RESULTS / "lm" / lm / "revision.txt"


def predictor_folder(family: str, variant: str, corpus: str) -> Path:
    """What one variant of a `family` of models ("parser" or "lm") yields on a corpus."""
    return RESULTS / family / variant / corpus


def metrics_file(family: str, variant: str, name: str) -> Path:
    """`name` is a corpus, or "accuracy"."""
    return Path("metrics", family, variant, f"{name}.json")


def created(path: Path) -> Path:
    """`path`, with its folder made. Stages write in place: DVC takes no output of a failed one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_withheld_ids(ids: list[str]) -> None:
    created(WITHHELD.with_suffix(".json")).write_text(json.dumps(ids))


def read_withheld_ids() -> list[str]:
    return json.loads(WITHHELD.with_suffix(".json").read_bytes())
