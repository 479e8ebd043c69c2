"""Taking up an experiment that DVC ran in a copy of the project, with `--temp` or `--queue`.

`dvc exp apply` resets the whole workspace, and so deletes what was added to data/ since. Here only
params.yaml is written. The results then come from DVC's cache, as those of any earlier settings do.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import yaml
from dvc.repo import Repo

from readlab.errors import ReadlabError, unknown
from readlab.own_code import SOURCES
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.project import CONF, DATA, PARAMS, REVISIONS, read_params
from readlab.pipeline.sweep.working_copy import repro
from readlab.pipeline.upgrade.stored_params import replanned, write_yaml
from readlab.pipeline.usable import PIPELINE

# Besides data/ and params.yaml, these decide the results.
_OWN_FILES = [SOURCES, CONF / "features", CONF / "published", PIPELINE, REVISIONS]
_MOST_FILES_NAMED = 10


def apply_experiment(name: str) -> Iterator[str]:
    """Put an experiment's settings in force and bring the results up to date. Gives what to say."""
    from readlab.pipeline.tracking.summary import summary

    read_params()
    commit = _commit_of(name)
    params = replanned(yaml.safe_load(_git("show", f"{commit}:./{PARAMS}")))
    Configuration.checked(params)
    changed = _changed_since(commit)
    write_yaml(PARAMS, params)
    succeeded = repro(Path())
    if succeeded:
        yield summary() + "\n"
    if changed:
        more = ["and more"] * (len(changed) > _MOST_FILES_NAMED)
        heading = f"These files DIFFER from those that {name} ran with, and stay as they are:"
        yield "\n  ".join([heading, *changed[:_MOST_FILES_NAMED], *more])
        yield "So the results may differ too. `readlab reproduce` gives a run's own files back."
    if not succeeded:
        raise ReadlabError(f"The settings of {name} are in force, but the run has a fault.")


def _commit_of(name: str) -> str:
    listing = _git("for-each-ref", "--format=%(objectname) %(refname)", "refs/exps/??/*/*")
    names = {line.split()[0]: line.rpartition("/")[2] for line in listing.splitlines()}
    found = [c for c, n in names.items() if n == name or (len(name) >= 7 and c.startswith(name))]
    if not names:
        raise ReadlabError("No experiment has finished here. `dvc queue status` shows the queue.")
    if not found:
        raise unknown("finished experiment", name, names.values())
    if len(found) > 1:
        ids = ", ".join(commit[:7] for commit in found)
        raise ReadlabError(f"Several experiments are called {name}. Give the id of one: {ids}.")
    return found[0]


def _changed_since(commit: str) -> list[str]:
    with Repo() as repo:
        changes = repo.diff(commit, targets=[str(DATA)])
    kinds = ("added", "deleted", "modified")
    data = [each["path"] for kind in kinds for each in changes.get(kind, [])]
    data += [each["path"]["new"] for each in changes.get("renamed", [])]
    files = [path for path in data if not path.endswith("/")] or data
    own = ["-z", "--", *map(str, _OWN_FILES)]
    files += _git("diff", "--name-only", "--relative", commit, *own).split("\0")
    files += _git("ls-files", "--others", "--exclude-standard", *own).split("\0")
    return sorted(set(files) - {""})


def _git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise ReadlabError(f"`git {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout
