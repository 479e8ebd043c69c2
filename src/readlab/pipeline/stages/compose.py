"""Stop if conf/ has changed and params.yaml has not followed."""

import os

import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import composed
from readlab.pipeline.project import COMPOSED, created, read_params


def run() -> None:
    # `dvc exp run` has just composed params.yaml itself, with overrides that we cannot see.
    if "DVC_EXP_NAME" not in os.environ and read_params() != yaml.safe_load(composed()):
        raise ReadlabError(
            "params.yaml does not match conf/. Run `readlab configure`, then `dvc repro` again."
        )
    created(COMPOSED).write_text("params.yaml was composed from conf/.\n")
