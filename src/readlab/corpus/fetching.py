"""Filling a data folder with the pinned public corpora, from upstream or from a mirror."""

import logging
import lzma
import tarfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from readlab.corpus.downloads import GitError, check_out, new_folder
from readlab.corpus.treebank.universal import fetch_treebank, is_treebank_name
from readlab.errors import ReadlabError, unknown
from readlab.io.files import folder_digest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """Some paths of a git repository at one commit, and the `folder_digest` that they have.

    `corpora` are further names that fetch it. A source `on_request` is fetched only by name.
    """

    name: str
    folder: str
    repository: str
    commit: str
    paths: list[str]
    sha256: str
    corpora: list[str] = field(default_factory=list)
    on_request: bool = False


ALL_SOURCES = [
    Source(name=name, **fields)
    for name, fields in yaml.safe_load(
        Path(__file__).with_name("sources.yaml").read_bytes()
    ).items()
]
SOURCES = [source for source in ALL_SOURCES if not source.on_request]


def fetch(
    data: Path, mirror: Path | None = None, names: Iterable[str | Source] | None = None
) -> None:
    """Give each corpus or treebank its folder under `data`: whole and checked, or not at all.

    `names` are those of corpora, or of Universal Dependencies treebanks. None fetches the corpora
    of the two papers. A mirror is a folder with an archive NAME.tar.xz for each source, and a git
    clone of each treebank. Nothing is overwritten.
    """
    wanted = SOURCES if names is None else [one for name in names for one in _look_up(name)]
    for item in wanted:
        try:
            if isinstance(item, Source):
                _fetch_source(item, mirror, data)
            else:
                fetch_treebank(item, data, mirror)
        except KeyboardInterrupt:
            name = item.name if isinstance(item, Source) else item
            raise ReadlabError(
                f"Fetching {name} was interrupted. Run `readlab fetch` again to go on."
            ) from None


def _look_up(name: str | Source) -> Sequence[str | Source]:
    """The sources with this name, or with this folder, as a corpus may have several."""
    if isinstance(name, Source) or is_treebank_name(name):
        return [name]
    known: dict[str, list[Source]] = {}
    for source in ALL_SOURCES:
        for own in dict.fromkeys([source.folder.split("/")[0], source.name, *source.corpora]):
            known.setdefault(own, []).append(source)
    if (plain := name.lower().replace("_", "-")) not in known:
        problem = unknown("corpus", name, known)
        raise ReadlabError(f"{problem} A treebank is named like UD_French-Sequoia.")
    return known[plain]


def _fetch_source(source: Source, mirror: Path | None, data: Path) -> None:
    target = data / source.folder
    if target.exists():
        if folder_digest(target) != source.sha256:
            raise ReadlabError(
                f"{target} differs from the pinned {source.name}. Move it away or delete it, "
                "and run `readlab fetch` again; or run `dvc repro` to use it as it is."
            )
        return
    log.info("Fetching %s", source.name)
    with new_folder(target, data) as files:
        if mirror:
            _unpack(source, mirror, files)
        else:
            _check_out(source, files)
        if folder_digest(files) != source.sha256:
            origin = _archive(source, mirror) if mirror else source.repository
            raise ReadlabError(
                f"{source.name} from {origin} does not have the pinned contents. "
                "Get it from another source: see `readlab fetch --help`."
            )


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


def _check_out(source: Source, files: Path) -> None:
    try:
        check_out(source.repository, source.commit, source.paths, files)
    except GitError as error:
        raise ReadlabError(
            f"Cannot fetch {source.name} from {source.repository} at {source.commit[:12]} "
            f"({error}). Check the connection and run `readlab fetch` again, or give it a mirror "
            "with --mirror."
        ) from None
