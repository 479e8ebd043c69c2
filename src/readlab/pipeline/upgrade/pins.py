"""The commits at which release 0.2 had pinned a project's downloaded models."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Any

from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.pipeline.config.groups import GROUPS
from readlab.pipeline.config.revisions import read_revisions
from readlab.pipeline.project import REVISIONS


def earlier_pins(stages: dict[str, Any], params: dict[str, Any]) -> dict[str, str]:
    """The commit of each model, from the `stages` of dvc.lock.

    A model that the new `params` use must keep its commit, so one that is unclear is refused.
    """
    found: dict[str, dict[str, str | None]] = defaultdict(dict)
    for stage, record in stages.items():
        kind, _, name = stage.partition("@")
        settings = record.get("params", {}).get("params.yaml", {}).get(f"lm.{name}")
        if kind == "pin" and settings and (remote := GROUPS["lm"](name, settings, {}).remote):
            found[remote][name] = _content(record["outs"][0])
    used = {(job["remote"], job["name"]) for job in params["jobs"]["predictors"].values()}
    pins = {}
    for remote in found.keys() - read_revisions().keys():
        in_use = {name: x for name, x in found[remote].items() if (remote, name) in used}
        commits = set(filter(None, (in_use or found[remote]).values()))
        if in_use and None in in_use.values():
            raise ReadlabError(
                f"The commit of {remote} that this study used is neither in results/ nor in DVC's "
                f"cache. Run `dvc pull`, or write the line `{remote}: COMMIT` in {REVISIONS}: the "
                "model's run in MLflow has it as `revision`. Then upgrade again."
            )
        if in_use and len(commits) > 1:
            lines = [f"lm.{name}.revision: {commit}" for name, commit in in_use.items()]
            heading = f"This study uses several commits of {remote}. Set these in conf/ first:"
            raise ReadlabError("\n  ".join([heading, *lines]))
        if len(commits) == 1:
            pins[remote] = commits.pop()
    return pins


def _content(output: dict[str, str]) -> str | None:
    """The text of an output as dvc.lock has it. The file in results/ may be another commit's."""
    with Repo() as repo:
        cached = Path(repo.cache.local.oid_to_path(output["md5"]))
    for path in filter(Path.is_file, [Path(output["path"]), cached]):
        if hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() == output["md5"]:
            return path.read_text().strip()
    return None
