"""Filling a data folder with the pinned public corpora, from upstream or from a mirror."""

import logging
import lzma
import os
import subprocess
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from readlab.errors import ReadlabError
from readlab.io.files import folder_digest

log = logging.getLogger(__name__)

# The bytes must be upstream's, whatever the user's settings for line ends; and a stalled
# transfer must end.
_GIT_SETTINGS = ["core.autocrlf=false", "http.lowSpeedLimit=100", "http.lowSpeedTime=60"]


@dataclass(frozen=True)
class Source:
    """Some paths of a git repository at one commit, and the `folder_digest` that they have."""

    name: str
    folder: str
    repository: str
    commit: str
    paths: list[str]
    sha256: str


SOURCES = [
    Source(name=name, **fields)
    for name, fields in yaml.safe_load(
        Path(__file__).with_name("sources.yaml").read_bytes()
    ).items()
]


def fetch(data: Path, mirror: Path | None = None, sources: Iterable[Source] = SOURCES) -> None:
    """Give each source its folder under `data`: whole and checked, or not at all.

    A mirror is a folder with an archive NAME.tar.xz per source. Nothing is overwritten.
    """
    for source in sources:
        target = data / source.folder
        if target.exists():
            if folder_digest(target) != source.sha256:
                raise ReadlabError(
                    f"{target} differs from the pinned {source.name}. Move it away or delete it, "
                    "and run `readlab fetch` again; or run `dvc repro` to use it as it is."
                )
            continue
        log.info("Fetching %s", source.name)
        try:
            _fetch_one(source, mirror, data)
        except KeyboardInterrupt:
            raise ReadlabError(
                f"Fetching {source.name} was interrupted. Run `readlab fetch` again to go on."
            ) from None


def _fetch_one(source: Source, mirror: Path | None, data: Path) -> None:
    target = data / source.folder
    # Beside data/, so that not even a kill leaves anything in it.
    beside = data.resolve().parent
    beside.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=beside) as scratch:
        files = Path(scratch, "files")
        files.mkdir()
        if mirror:
            _unpack(source, mirror, files)
        else:
            _check_out(source, Path(scratch, "git"), files)
        if folder_digest(files) != source.sha256:
            origin = _archive(source, mirror) if mirror else source.repository
            raise ReadlabError(
                f"{source.name} from {origin} does not have the pinned contents. "
                "Get it from another source: see `readlab fetch --help`."
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        files.rename(target)


def _archive(source: Source, mirror: Path) -> Path:
    return mirror / f"{source.name}.tar.xz"


def _unpack(source: Source, mirror: Path, files: Path) -> None:
    archive = _archive(source, mirror)
    remedy = "or fetch from upstream, with neither --mirror nor READLAB_MIRROR"
    if not archive.is_file():
        raise ReadlabError(f"The mirror has no {archive}. Put it there, {remedy}.")
    try:
        with tarfile.open(archive, "r:xz") as tar:
            tar.extractall(files, filter="data")
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise ReadlabError(f"{archive} is damaged ({error}). Copy it again, {remedy}.") from error


def _check_out(source: Source, repository: Path, files: Path) -> None:
    def git(*arguments: str) -> None:
        settings = [part for setting in _GIT_SETTINGS for part in ("-c", setting)]
        done = subprocess.run(
            ["git", *settings, f"--git-dir={repository}", f"--work-tree={files}", *arguments],
            cwd=files,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise ReadlabError(
                f"Cannot fetch {source.name} from {source.repository} at {source.commit[:12]} "
                f"({' '.join(done.stderr.split())}). Check the connection and run `readlab fetch` "
                "again, or give it a mirror with --mirror."
            )

    git("init", "--quiet")
    # Files as they are stored, whatever conversions the repository's own attributes ask for.
    (repository / "info").mkdir(exist_ok=True)
    (repository / "info/attributes").write_text("* -text -filter -ident\n")
    git("remote", "add", "origin", source.repository)
    git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", source.commit)
    git("sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in source.paths))
    git("checkout", "--quiet", "--detach", source.commit)
    (files / ".git").unlink(missing_ok=True)
