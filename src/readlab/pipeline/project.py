"""A project's parameters, and where its stages keep their files. dvc.yaml has the same paths."""

import json
import math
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
# The name of the figures that are the same for every beam width.
ANY_K = "any k"

Metrics = dict[str, dict[str, float]]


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


def width_label(k: int | None) -> str:
    return ANY_K if k is None else f"k={k}"


def write_metrics(path: Path, source: str, metrics: Metrics) -> None:
    """Figures by `width_label`, to six digits, under the name of the data that they come from."""
    rounded = {
        label: {name: float(f"{x:.6g}") for name, x in figures.items() if math.isfinite(x)}
        for label, figures in metrics.items()
    }
    created(path).write_text(json.dumps({source: rounded}, indent=1) + "\n")


def read_metrics(path: Path) -> tuple[str, Metrics]:
    if not path.is_file():
        raise ReadlabError(f"There is no {path} yet. Run `dvc repro`.")
    ((source, metrics),) = json.loads(path.read_bytes()).items()
    return source, metrics


def write_withheld_ids(ids: list[str]) -> None:
    created(WITHHELD.with_suffix(".json")).write_text(json.dumps(ids))


def read_withheld_ids() -> list[str]:
    return json.loads(WITHHELD.with_suffix(".json").read_bytes())
