"""Where a run came from, and the files that make it again."""

import getpass
import hashlib
import json
import os
import subprocess
from importlib.metadata import version
from pathlib import Path

import yaml

from readlab.own_code import code_roots, own_files, split_target
from readlab.pipeline.config.jobs import own_targets
from readlab.pipeline.project import CONF, PARAMS, REVISIONS, code_file, read_params
from readlab.source_code import source_files

# The artifact with the files of `recipe`.
RECIPE = "recipe"


def provenance() -> dict[str, str]:
    """Tags that say where a run came from, but do not make it another result.

    Addresses of remotes and the environment may hold credentials, so none is among them.
    """
    commit = _git("rev-parse", "--verify", "--quiet", "HEAD") or "none"
    edits = _git(
        "status", "--porcelain", "--", "src", "conf", "params.yaml", "dvc.yaml", "data.dvc"
    )
    return {
        "git_commit": commit,
        "git_dirty": str(bool(edits)).lower(),
        "mlflow.source.git.commit": commit,
        "mlflow.source.name": "dvc.yaml",
        "mlflow.user": _git("config", "user.name") or getpass.getuser(),
        "dvc_experiment": os.environ.get("DVC_EXP_NAME", "none"),
    }


def code_version() -> str:
    """readlab's version, and a digest of the code that computed the results in this folder."""
    files = sorted(code_file("*").parent.glob("*.txt"))
    stages = [path.read_text() for path in files if path.stem not in ("report", "summarise")]
    return f"{version('readlab')} {hashlib.sha256(json.dumps(stages).encode()).hexdigest()[:8]}"


def data_version() -> str:
    """The hash of data/, which `dvc repro` brings up to date before any stage runs."""
    return yaml.safe_load(Path("data.dvc").read_bytes())["outs"][0]["md5"]


def recipe() -> list[Path]:
    """With these and DVC's cache, the results can be made again, committed or not."""
    own = [path for part in ("features", "published") for path in (CONF / part).rglob("[!.]*")]
    own.append(REVISIONS)
    params = read_params()
    blocks = [each for group in params["jobs"]["settings"].values() for each in group.values()]
    blocks += [
        a for group in params["analysis"].values() for c in group.values() for a in c.values()
    ]
    # src/ may also hold scripts and notebooks that no run needs, and those must not be shared.
    for target in own_targets(blocks):
        needed = source_files(split_target(target)[0], code_roots(target)).values()
        own += [path for path in own_files() if any(map(path.samefile, needed))]
    return [PARAMS, Path("dvc.yaml"), Path("data.dvc"), *sorted({*filter(Path.is_file, own)})]


def _git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()
