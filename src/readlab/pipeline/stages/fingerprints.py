"""What each stage and job would run, as short texts on which dvc.yaml lets them depend."""

from importlib.metadata import version
from typing import Any

from readlab.own_code import TARGET, code_roots, is_built_in, own_files, split_target
from readlab.pipeline.config.jobs import own_targets
from readlab.pipeline.config.revisions import pinned_revision
from readlab.source_code import LIBRARY, code_digest, files_digest, source_files

STAGES = (
    *("prepare", "check", "withhold", "train", "evaluate", "pin", "predict"),
    *("join", "analyse", "summarise", "report"),
)


def stage_fingerprints() -> dict[str, str]:
    """For each stage, readlab's version and a digest of the code that the stage runs."""
    release = f"readlab {version('readlab')}"
    return {s: f"{release} {code_digest(f'readlab.pipeline.stages.{s}')}\n" for s in STAGES}


def fingerprints(params: dict[str, Any]) -> dict[str, str]:
    """Those of the stages, and by their keys those of the jobs whose code the settings choose."""
    jobs, found = params["jobs"], stage_fingerprints()
    for key, job in jobs["predictors"].items():
        settings = jobs["settings"][job["group"]][job["name"]]
        target, revision = settings[TARGET], pinned_revision(params, key) or ""
        if own_targets([settings]):
            # This imports pandas, which the first stage of every run otherwise does without.
            from readlab.predictors.function import make_predictor

            # A user's class may have a version that DVC cannot see, such as a package's release.
            revision = make_predictor(settings, f"{job['group']}.{job['name']}").version()
        found[key] = _lines([target and _digest(target), revision])
    for key, job in jobs["analyse"].items():
        targets = own_targets(params["analysis"][job["group"]][job["corpus"]].values())
        found[key] = _lines([_digest(target) for target in targets])
    return found


def own_code_version(target: str) -> str:
    """A digest of the user's own code behind a target, without the parts of readlab that it calls.

    It covers just what a run's recipe holds, so that a reproduction comes to the same digest.
    """
    return code_digest(split_target(target)[0], code_roots(target))


def _digest(target: str) -> str:
    module = split_target(target)[0]
    if is_built_in(target):
        return code_digest(module)
    # The code may find a data file by a name that it computes, so all those in src/ count.
    data = {path.as_posix(): path for path in own_files() if path.suffix != ".py"}
    return files_digest(source_files(module, [LIBRARY, *code_roots(target)]) | data)


def _lines(parts: list[str]) -> str:
    return "\n".join([*filter(None, parts), ""]) or "\n"
