"""A logged run's recipe: making it fit the installed pipeline, and finding any code in it."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from readlab.own_code import SOURCES, TARGET
from readlab.pipeline.config.groups import GROUPS
from readlab.pipeline.project import CONF, JOINT, PARAMS, RESULTS, REVISIONS, revision_file
from readlab.pipeline.tracking.store import Run
from readlab.pipeline.upgrade.own_files import renewed
from readlab.pipeline.upgrade.stored_params import Params, without_jobs
from readlab.pipeline.usable import PIPELINE, is_earlier_pipeline

_DATA_VERSION = Path("data.dvc")
_COMMIT_LENGTH = 40


def needed_params(recipe: Path, run: Run, widths: list[int]) -> Params:
    """The recipe's settings, with only the predictors and analyses that the run needs."""
    params = without_jobs(yaml.safe_load((recipe / PARAMS).read_bytes()))
    family, variant = run.data.tags["family"], run.data.tags["variant"]
    if family != "report":
        # A joint run has the settings of each predictor that it reads among its parameters.
        joined = {tuple(key.split(".")[:2]) for key in run.data.params}
        needed = joined if family == JOINT else {(family, variant)}
        for group in GROUPS:
            params[group] = {n: own for n, own in params[group].items() if (group, n) in needed}
        params["analysis"] = {group: {} for group in params["analysis"]} | {
            family: _of_corpora_read(params["analysis"][family], run)
        }
    # Further widths may have joined the run after its recipe was logged.
    params["beam"]["k"] += [k for k in widths if k not in params["beam"]["k"]]
    return params


def renew_recipe(recipe: Path, params: Params) -> None:
    """Give a recipe of release 0.2 the installed pipeline, and its models' commits to `params`."""
    if not is_earlier_pipeline(recipe / PIPELINE):
        return
    text = renewed(PIPELINE, (recipe / PIPELINE).read_text("utf-8")).text
    (recipe / PIPELINE).write_bytes(text.encode())
    for name, own in params["lm"].items():
        # That was the default then, also where sentences lie in texts.
        own.setdefault("context", "sentence")
        pin = recipe / revision_file("lm", name)
        # A model in a folder has a longer digest there, and comes with the data.
        if pin.is_file() and len(pin.read_text()) == _COMMIT_LENGTH:
            own["revision"] = pin.read_text()
    shutil.rmtree(recipe / RESULTS, ignore_errors=True)


def foreign_code(recipe: Path, params: Params) -> list[str]:
    """All in a recipe that could run code which is not readlab's."""
    files = sorted(path.relative_to(recipe) for path in recipe.rglob("*") if path.is_file())
    targets = [f"{TARGET}: {target}" for target in dict.fromkeys(_targets(params))]
    pipeline, installed = (recipe / PIPELINE).read_bytes(), renewed(PIPELINE, "").text
    has_own_stages = yaml.safe_load(pipeline) != yaml.safe_load(installed)
    found = [f"{PIPELINE}, which is not readlab's own"] * has_own_stages + targets
    # Nothing runs the files in src/ unless one of the above does.
    others = [path for path in files if found or not path.is_relative_to(SOURCES)]
    return found + [path.as_posix() for path in others if not _is_inert(recipe, path)]


def _of_corpora_read(analyses: Params, run: Run) -> Params:
    return {c: own for c, own in analyses.items() if f"corpus.{c}" in run.data.params}


def _targets(settings: Any) -> Iterator[str]:
    if isinstance(settings, dict):
        if TARGET in settings:
            yield str(settings[TARGET])
        settings = list(settings.values())
    for each in settings if isinstance(settings, list) else []:
        yield from _targets(each)


def _is_inert(recipe: Path, path: Path) -> bool:
    if path == _DATA_VERSION:
        return yaml.safe_load((recipe / path).read_bytes()).keys() <= {"outs", "deps", "md5"}
    # DVC takes stages from such files in any folder.
    has_stages = path.name == PIPELINE.name or path.suffix == ".dvc"
    return path in (PARAMS, PIPELINE, REVISIONS) or (path.is_relative_to(CONF) and not has_stages)
