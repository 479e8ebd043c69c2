"""Download files from a git repository, into a folder that appears whole or not at all."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# The bytes must be upstream's, whatever the user's settings for line ends; and a stalled
# transfer must end.
_SETTINGS = ["core.autocrlf=false", "http.lowSpeedLimit=100", "http.lowSpeedTime=60"]


class GitError(Exception):
    """What git said when it failed."""


def check_out(repository: str, revision: str, paths: list[str], files: Path) -> str:
    """Write `paths` (which may hold `*`) to the empty folder `files`, and return the commit."""
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    with TemporaryDirectory(dir=files.parent) as store:

        def git(*arguments: str) -> str:
            done = subprocess.run(
                ["git", *settings, f"--git-dir={store}", f"--work-tree={files}", *arguments],
                cwd=files,
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise GitError(" ".join(done.stderr.split()))
            return done.stdout.strip()

        git("init", "--quiet")
        # Files as they are stored, whatever conversions the repository's own attributes ask for.
        Path(store, "info").mkdir(exist_ok=True)
        Path(store, "info/attributes").write_text("* -text -filter -ident\n")
        git("remote", "add", "origin", repository)
        git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", revision)
        commit = git("rev-parse", "FETCH_HEAD^{commit}")
        git("sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in paths))
        git("checkout", "--quiet", "--detach", commit)
    (files / ".git").unlink(missing_ok=True)
    return commit


@contextmanager
def new_folder(target: Path, data: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `target`, a path below `data`, if the block succeeds."""
    # It lies beside `data`, so that not even a killed run leaves anything in there.
    beside = data.resolve().parent
    beside.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=beside) as scratch:
        files = Path(scratch, "files")
        files.mkdir()
        yield files
        target.parent.mkdir(parents=True, exist_ok=True)
        files.rename(target)
