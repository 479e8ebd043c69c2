"""A project's parameters, and where its stages keep their files. dvc.yaml has the same paths."""

import os
from pathlib import Path
from typing import Any

import yaml

from readlab.errors import ReadlabError

CONF = Path("conf")
DATA = Path("data")
PARAMS = Path("params.yaml")
REVISIONS = Path("revisions.yaml")
RESULTS = Path("results")
CHECKED = RESULTS / "checked.txt"
REPORT = RESULTS / "report"
# The analyses that see every predictor are filed as if of the predictor ALL in the group JOINT.
JOINT, ALL = "joint", "all"


def read_params() -> dict[str, Any]:
    if not PARAMS.is_file():
        raise ReadlabError(f"There is no {PARAMS} here. Run this in the project's top folder.")
    return yaml.load(PARAMS.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def project_root() -> Path:
    """Temporary and queued experiments run in a copy, and DVC_ROOT names the real project."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def require_inside(path: Path, folder: Path) -> None:
    # With DVC's cache type `symlink`, a file in data/ is a link, so only its folder is resolved.
    place = path.parent.resolve() / path.name if path.is_file() else path.resolve()
    if not place.is_relative_to(folder.resolve()):
        raise ReadlabError(f"Put {path} in {folder}/, where DVC notices when it changes.")


def code_file(name: str) -> Path:
    """`name` is that of a stage, or the key of a job."""
    return RESULTS / "code" / f"{name}.txt"


def corpus_file(corpus: str, table: str) -> Path:
    """`table` is "words", "readings" or "controls"."""
    return RESULTS / "corpus" / corpus / f"{table}.parquet"


def exclusions_file(corpus: str) -> Path:
    return RESULTS / "corpus" / corpus / "exclusions.csv"


def model_file(parser: str) -> Path:
    return RESULTS / "parser" / parser / "model.zip"


def withheld_file(parser: str) -> Path:
    return RESULTS / "parser" / parser / "withheld.csv"


def withheld_ids_file(parser: str) -> Path:
    return withheld_file(parser).with_suffix(".json")


def revision_file(group: str, name: str) -> Path:
    return RESULTS / group / name / "revision.txt"


def predictor_folder(group: str, name: str, corpus: str) -> Path:
    """What a predictor, or all of them jointly, yields on a corpus."""
    return RESULTS / group / name / corpus


def metrics_file(group: str, name: str, about: str) -> Path:
    """`about` is a corpus, or "accuracy", "withheld" or "counts"."""
    return Path("metrics", group, name, f"{about}.json")


def created(path: Path) -> Path:
    """`path`, with its folder made. Stages write in place: DVC takes no output of a failed one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
