"""Computing a logged run again, in a folder of its own."""

import logging
import os
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.project import PARAMS, read_params, revision_file
from readlab.pipeline.sweep.working_copy import make_copy, repro_copy
from readlab.pipeline.tracking import lookup, store
from readlab.pipeline.tracking.provenance import RECIPE, code_version
from readlab.pipeline.tracking.runs import collect_runs, with_report
from readlab.pipeline.tracking.store import DIGEST, Run
from readlab.pipeline.usable import require_usable_path

log = logging.getLogger(__name__)


def reproduce(name: str, folder: Path) -> str:
    """Recompute a run in the new `folder`, and raise an error unless the results are the same."""
    root, folder = store.project_root(), folder.resolve()
    if os.path.lexists(folder):
        raise ReadlabError(f"{folder} exists, and nothing is overwritten. Choose a new folder.")
    require_usable_path(folder)
    read_params()
    with TemporaryDirectory() as scratch:
        with store.opened(root, "MLflow did not give the run.") as client:
            runs = lookup.finished_runs(client)
            run = _only(lookup.matching(runs, name))
            recipe = Path(client.download_artifacts(run.info.run_id, RECIPE, scratch))
        below = lookup.children(runs, run)
        params = _needed(yaml.safe_load((recipe / PARAMS).read_bytes()), run, list(below))
        for lm, settings in params["lm"].items():
            if (pinned := recipe / revision_file(lm)).is_file():
                settings["revision"] = pinned.read_text()
        try:
            make_copy(root, recipe, params, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    tags = run.data.tags
    origin = f"The run is from readlab {tags['code_version']}, at the commit {tags['git_commit']}"
    origin += " with edits." if tags["git_dirty"] == "true" else "."
    log.info("%s", origin)
    is_report = tags["family"] == "report"
    if not repro_copy(folder, "--no-run-cache", "summarise", *["report"] * is_report):
        raise ReadlabError(f"The pipeline failed in {folder}. {origin}")
    with chdir(folder):
        found = collect_runs(params)
        made = with_report(params, found)[-1] if is_report else found[-1]
        code = code_version()
    parts = {None: made} | made.children
    expected = {int(tags["k"]) if "k" in tags else None: run} | below
    for k, each in expected.items():
        if k not in parts or parts[k].digest() != each.data.tags[DIGEST]:
            raise ReadlabError(
                f"The results in {folder} DIFFER from those of {each.info.run_name!r}. {origin} "
                f"This is readlab {code}."
            )
    return f"The results in {folder} are the same as those of {run.info.run_name!r}."


def _only(runs: list[Run]) -> Run:
    if len(runs) > 1:
        listed = [f"{run.info.run_id[: lookup.SHORT_ID]}  {run.info.run_name}" for run in runs]
        raise ReadlabError(
            "\n  ".join(["Several runs have that name. Give the id of one:", *listed])
        )
    tags = runs[0].data.tags
    if "family" not in tags:
        raise ReadlabError(
            f"That run is from readlab 0.1. Clone the project, check out {tags['git_commit']}, put "
            "the run's params.yaml there, and run `dvc pull` and `dvc repro` with that release."
        )
    return runs[0]


def _needed(params: dict[str, Any], run: Run, widths: list[int]) -> dict[str, Any]:
    """`params` with only the models that the run needs, at all of `widths`."""
    family, variant = run.data.tags["family"], run.data.tags["variant"]
    if family == "parser":
        params["plan"] |= {"parsers": [variant], "lms": [], "joined": []}
    elif family == "lm":
        params["plan"] |= {"parsers": [], "lms": [variant], "joined": []}
    params["beam"]["k"] += [k for k in widths if k not in params["beam"]["k"]]
    return params
