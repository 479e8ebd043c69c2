"""Copy the finished results to MLflow. What is there already is left alone."""

from pathlib import Path

from readlab.errors import ReadlabError
from readlab.pipeline.config.plan import models
from readlab.pipeline.project import project_root, read_params
from readlab.pipeline.stages.model_results import failures
from readlab.pipeline.tracking.logger import log_runs
from readlab.pipeline.tracking.provenance import provenance
from readlab.pipeline.tracking.runs import collect_runs, with_report


def run() -> None:
    track(project_root(), provenance())
    if failed := failures(models(read_params())):
        lines = [f"{key}: {message}" for key, message in failed.items()]
        heading = "These analyses failed. The other results are in the report and in MLflow."
        raise ReadlabError("\n  ".join([heading, *lines]))


def track(root: Path, origin: dict[str, str]) -> None:
    """Log this folder's results to the store of the project in `root`."""
    params = read_params()
    log_runs(root, params["name"], with_report(params, collect_runs(params)), origin)
