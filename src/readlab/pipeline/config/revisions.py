"""revisions.yaml: the commit at which each downloaded model was first used, and stays."""

from pathlib import Path
from typing import Any

import yaml

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.pipeline.project import REVISIONS, project_root

_HEADER = """\
# The commit of each model that this study downloads. Keep this file in git.
# To take a model's latest commit, delete its line. To choose one, set `revision` in conf/.
"""


def read_revisions() -> dict[str, str]:
    """The commits by model. A temporary experiment also sees those of the real project."""
    return _read(project_root() / REVISIONS) | _read(REVISIONS)


def record_revisions(commits: dict[str, str]) -> None:
    """Add these to the file, and keep every commit that it has."""
    for path in {project_root() / REVISIONS, REVISIONS.resolve()}:
        if commits.keys() - (known := _read(path)).keys():
            with atomic(path) as partial:
                partial.write_bytes((_HEADER + yaml.safe_dump(commits | known)).encode())


def pin_revisions(params: dict[str, Any]) -> None:
    """Record the present commit of each downloaded model that has none yet."""
    known = read_revisions()
    for job in params["jobs"]["predictors"].values():
        if job["remote"] and job["remote"] not in known:
            from readlab.predictors.function import make_predictor

            settings = params["jobs"]["settings"][job["group"]][job["name"]]
            predictor = make_predictor(settings, f"{job['group']}.{job['name']}")
            # A folder outside data/ looks like a name on the hub, and the stage `check` refuses it.
            if not predictor.files():
                known[job["remote"]] = predictor.version()
    record_revisions(known)


def pinned_revision(params: dict[str, Any], key: str) -> str | None:
    """The recorded commit of the predictor with this key among the jobs, if it needs one."""
    return read_revisions().get(params["jobs"]["predictors"][key]["remote"])


def _read(path: Path) -> dict[str, str]:
    try:
        commits = yaml.load(path.read_bytes(), yaml.BaseLoader) or {} if path.is_file() else {}
        return {model: commit.strip() for model, commit in commits.items()}
    except (yaml.YAMLError, AttributeError):
        raise ReadlabError(f"Each line of {REVISIONS} must read MODEL: COMMIT.") from None
