"""Copy the finished results to MLflow. What is there already is left alone."""

from readlab.pipeline.project import read_params
from readlab.pipeline.runs import collect_runs, provenance
from readlab.pipeline.tracking import log_runs


def run() -> None:
    params = read_params()
    log_runs(params["name"], collect_runs(params), provenance())
