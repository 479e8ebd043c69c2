"""Copy the finished results to MLflow. What is there already is left alone."""

from pathlib import Path

from readlab.pipeline.project import read_params
from readlab.pipeline.tracking.logger import log_runs
from readlab.pipeline.tracking.provenance import provenance
from readlab.pipeline.tracking.runs import collect_runs, with_report
from readlab.pipeline.tracking.store import project_root


def run() -> None:
    track(project_root(), provenance())


def track(root: Path, origin: dict[str, str]) -> None:
    """Log this folder's results to the store of the project in `root`."""
    params = read_params()
    log_runs(root, params["name"], with_report(params, collect_runs(params)), origin)
