"""Computing a logged run again, in a folder of its own."""

import logging
import os
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from readlab.errors import ReadlabError
from readlab.pipeline.config.plan import models
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.project import project_root, read_params
from readlab.pipeline.stages.model_results import failures
from readlab.pipeline.sweep.agreement import disagreements, stored_tables
from readlab.pipeline.sweep.recipes import foreign_code, needed_params, renew_recipe
from readlab.pipeline.sweep.working_copy import make_copy, repro_copy
from readlab.pipeline.tracking import lookup, runs, store
from readlab.pipeline.tracking.provenance import RECIPE, code_version
from readlab.pipeline.tracking.store import DIGEST, Run
from readlab.pipeline.usable import PIPELINE, is_earlier_pipeline, require_usable_path

log = logging.getLogger(__name__)

_MOST_DIFFERENCES_NAMED = 10


def reproduce(name: str, folder: Path, trust_code: bool = False) -> str:
    """Recompute a run in the new `folder`, and raise an error unless the results are the same."""
    root, folder = project_root(), folder.resolve()
    if os.path.lexists(folder):
        raise ReadlabError(f"{folder} exists, and nothing is overwritten. Choose a new folder.")
    require_usable_path(folder)
    read_params()
    with TemporaryDirectory() as scratch:
        with store.opened(root, "MLflow did not give the run.") as client:
            finished = lookup.finished_runs(client)
            run = _only(lookup.matching(finished, name))
            below = lookup.children(finished, run)
            recipe = Path(client.download_artifacts(run.info.run_id, RECIPE, scratch))
            is_earlier = is_earlier_pipeline(recipe / PIPELINE)
            params = needed_params(recipe, run, list(below))
            renew_recipe(recipe, params)
            _ask_before_code(run, foreign_code(recipe, params), trust_code)
            stored = [_download(client, each, Path(scratch)) for each in [run, *below.values()]]
        try:
            make_copy(root, recipe, params, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        with chdir(folder):
            return _verdict(run, stored, _compute(run), is_earlier)


def _ask_before_code(run: Run, code: list[str], trusted: bool) -> None:
    if not code:
        return
    listing = "\n  ".join(["Reproducing this run would run code that is not readlab's:", *code])
    if not trusted:
        raise ReadlabError(
            f"{listing}\nThe files are in the artifact {RECIPE}/ of the run {run.info.run_id} in "
            "MLflow. If you trust them, add --trust-code."
        )
    log.info("%s", listing)


def _download(client: store.MlflowClient, run: Run, scratch: Path) -> tuple[Run, Path]:
    """The run, and a folder with its artifacts."""
    (folder := scratch / run.info.run_id).mkdir()
    client.download_artifacts(run.info.run_id, "", str(folder))
    return run, folder


def _origin(run: Run) -> str:
    tags = run.data.tags
    commit = tags["git_commit"] + " with edits" * (tags["git_dirty"] == "true")
    return f"The run is from readlab {tags['code_version']}, at the commit {commit}."


def _compute(run: Run) -> runs.Run:
    """Run the pipeline in this folder, and give what it has in the place of `run`."""
    log.info("%s", _origin(run))
    params = read_params()
    # The names in the settings become parts of commands, so they are checked first.
    Configuration.checked(params)
    is_report = run.data.tags["family"] == "report"
    if not repro_copy(Path.cwd(), "--no-run-cache", "summarise", *["report"] * is_report):
        raise ReadlabError(f"The pipeline failed in {Path.cwd()}. {_origin(run)}")
    for key, message in failures(models(params)).items():
        log.warning("%s failed: %s", key, message)
    found = runs.collect_runs(params)
    return (runs.with_report(params, found) if is_report else found)[-1]


def _verdict(run: Run, stored: list[tuple[Run, Path]], made: runs.Run, is_earlier: bool) -> str:
    """The digests of an earlier release cannot match, so there the values alone decide."""
    parts, differences, unchecked = {None: made} | made.children, [], set()
    for each, artifacts in stored:
        k = int(each.data.tags["k"]) if "k" in each.data.tags else None
        if k not in parts:
            differences.append(f"there is no result at k={k}")
        elif parts[k].digest() != each.data.tags[DIGEST]:
            found = list(disagreements(artifacts, parts[k]))
            if not (found or is_earlier):
                found = ["the settings, the corpora, a text or a last digit"]
            differences += [f"k={k}: {line}" if k else line for line in found]
            unchecked |= stored_tables(artifacts).keys() - parts[k].tables.keys()
    results = f"The results in {Path.cwd()}"
    if differences:
        heading = f"{results} DIFFER from those of {run.info.run_name!r}:"
        more = ["and more"] * (len(differences) > _MOST_DIFFERENCES_NAMED)
        listing = "\n  ".join([heading, *differences[:_MOST_DIFFERENCES_NAMED], *more])
        raise ReadlabError(f"{listing}\n{_origin(run)} This is readlab {code_version()}.")
    verdict = f"{results} are the same as those of {run.info.run_name!r}"
    verdict += ", to four digits." if is_earlier else "."
    if unchecked:
        verdict += f" Not compared, as they are no longer made: {', '.join(sorted(unchecked))}."
    return verdict


def _only(found: list[Run]) -> Run:
    if len(found) > 1:
        listed = [f"{run.info.run_id[: lookup.SHORT_ID]}  {run.info.run_name}" for run in found]
        raise ReadlabError(
            "\n  ".join(["Several runs have that name. Give the id of one:", *listed])
        )
    tags = found[0].data.tags
    if "family" not in tags:
        raise ReadlabError(
            f"That run is from readlab 0.1. Clone the project, check out {tags['git_commit']}, put "
            "the run's params.yaml there, and run `dvc pull` and `dvc repro` with that release."
        )
    if tags["family"] == "report" and tags["code_version"].startswith("0.2."):
        raise ReadlabError(
            "A report of readlab 0.2 stored no numbers to compare. Reproduce the runs of its "
            f"models: {found[0].data.params['models']}."
        )
    return found[0]
