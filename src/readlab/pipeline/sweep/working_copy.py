"""Working copies of a project, with other parameters and the same DVC cache."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import IO, Any

from dvc.exceptions import CheckoutError, DvcException
from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.own_code import SOURCES, own_files
from readlab.pipeline.config.links import refuse_links
from readlab.pipeline.project import CONF, DATA, PARAMS
from readlab.pipeline.upgrade.stored_params import replanned, without_jobs, write_yaml

_IGNORED = Path(__file__).parents[1] / "template/gitignore.txt"
# DVC would otherwise leave its index of every copy in a folder of the whole machine.
_SITE_CACHE = ".dvc/tmp/site"


def make_copy(root: Path, recipe: Path, params: dict[str, Any], folder: Path) -> None:
    """Make a project in `folder` from the files in `recipe`, with its data from the cache or the
    remote of the project in `root`."""
    with Repo(str(root)) as repo:
        cache = repo.cache.local_cache_dir
        # The remotes' settings may hold credentials, so they are not written to the copy.
        default = {key: x for key, x in repo.config["core"].items() if key == "remote"}
        remotes = {"remote": repo.config["remote"], "core": default}
    shutil.copytree(recipe, folder, dirs_exist_ok=True)
    shutil.copyfile(_IGNORED, folder / ".gitignore")
    write_yaml(folder / CONF / "config.yaml", without_jobs(params) | {"jobs": "${readlab.jobs:}"})
    write_yaml(folder / PARAMS, replanned(params))
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", str(folder)], check=True)
    (folder / ".dvc").mkdir()
    (folder / ".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n")
    shutil.copyfile(_IGNORED.with_name("dvc-config.ini"), folder / ".dvc/config")
    # A fresh clone has no cache yet.
    Path(cache).mkdir(parents=True, exist_ok=True)
    # A link takes any path, whereas DVC cannot write one with an accent into its configuration.
    (folder / ".dvc/cache").symlink_to(cache, target_is_directory=True)
    remotes["core"]["site_cache_dir"] = str(folder / _SITE_CACHE)
    with Repo(str(folder), config=remotes) as copy:
        _bring_data(copy, str(folder / "data.dvc"))


@contextmanager
def inside(copy: Path) -> Iterator[None]:
    """Work in a copy of the project, where a `_target_` must name the copy's own code."""
    search_path = sys.path.copy()
    _forget_own_code()
    with chdir(copy):
        try:
            yield
        finally:
            _forget_own_code()
            sys.path[:] = search_path


def _forget_own_code() -> None:
    """Undo the imports from the src/ of the present folder."""
    folder = SOURCES.resolve()
    files = {str(folder / path.relative_to(SOURCES)) for path in own_files()}
    for name, module in list(sys.modules.items()):
        if getattr(module, "__dict__", {}).get("__file__") in files:
            del sys.modules[name]
    sys.path[:] = [place for place in sys.path if place != str(folder)]


def record_data() -> None:
    """Put data/ as it is now into DVC's cache, and its version into data.dvc."""
    refuse_links()
    if not _dvc(Path(), ["add", "--quiet", str(DATA)]):
        raise ReadlabError("DVC could not record the version of data/.")


def repro_copy(folder: Path, *arguments: str, output: IO[bytes] | None = None) -> bool:
    """Whether `dvc repro` succeeds in a working copy."""
    site = str(folder / _SITE_CACHE)
    return _dvc(folder, ["repro", *arguments], output, DVC_SITE_CACHE_DIR=site)


def repro(folder: Path) -> bool:
    """Whether `dvc repro` succeeds in a project."""
    return _dvc(folder, ["repro"])


def _dvc(
    folder: Path, arguments: list[str], output: IO[bytes] | None = None, **variables: str
) -> bool:
    # A cluster's worker has this Python, but its environment may not be activated.
    ours, path = str(Path(sys.executable).parent), os.get_exec_path()
    variables["PATH"] = os.pathsep.join(path if ours in path else [ours, *path])
    done = subprocess.run(
        ["dvc", *arguments],
        cwd=folder,
        env=os.environ | variables,
        stdout=output or sys.__stderr__,
        stderr=subprocess.STDOUT,
    )
    return done.returncode == 0


def _bring_data(copy: Repo, target: str) -> None:
    try:
        copy.checkout([target])
    except CheckoutError:
        try:
            copy.pull([target], force=True)
        except DvcException:
            raise ReadlabError(
                "That version of data/ is not in DVC's cache, and the remote did not give it. "
                "Whoever made the run must `dvc push` it."
            ) from None
