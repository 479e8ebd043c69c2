"""Universal Dependencies treebanks by name, from their makers' repositories."""

import json
import logging
import re
from dataclasses import dataclass
from pathlib import Path

from readlab.corpus.downloads import GitError, check_out, new_folder
from readlab.corpus.treebank.splits import Split, split_of
from readlab.errors import ReadlabError

log = logging.getLogger(__name__)

# A name without a release means this one. Changing it would change users' results.
RELEASE = "2.16"
REPOSITORIES = "https://github.com/UniversalDependencies"

_NAME = re.compile(r"(UD_[A-Za-z_]+-[A-Za-z0-9]+)(?:@r?([0-9]+\.[0-9]+))?")
_RECORD = "readlab-source.json"
_UD_PAPER = (
    "de Marneffe, Manning, Nivre and Zeman (2021). Universal Dependencies. "
    "Computational Linguistics 47(2)."
)


@dataclass(frozen=True)
class NamedTreebank:
    """A fetched treebank. `train`, `dev` and `test` list its files; small treebanks lack some."""

    name: str
    release: str
    commit: str
    licence: str
    citation: str
    folder: Path
    train: list[Path]
    dev: list[Path]
    test: list[Path]


def is_treebank_name(name: object) -> bool:
    """Whether `name` reads like `UD_French-Sequoia`, or `UD_French-Sequoia@2.14` with a release."""
    return _NAME.fullmatch(str(name)) is not None


def treebank_folder(name: str, data: Path) -> Path:
    """Where `fetch_treebank` puts a treebank. Each release has a folder of its own."""
    return data / "-r".join(_name_and_release(name))


def fetch_treebank(name: str, data: Path, mirror: Path | None = None) -> NamedTreebank:
    """The treebank in its folder below `data`, fetched first if it is not there.

    A mirror is a folder with a git clone of the treebank's repository, under the same name.
    """
    folder = treebank_folder(name, data)
    if not folder.exists():
        with new_folder(folder, data) as files:
            _download(*_name_and_release(name), mirror, files)
    if not (record := recorded_source(folder)):
        raise ReadlabError(f"{folder} was not fetched by readlab. Move it away, and try again.")
    splits: dict[Split | None, list[Path]] = {"train": [], "dev": [], "test": [], None: []}
    for file in sorted(folder.glob("*.conllu")):
        splits[split_of(Path(file.name))].append(file)
    return NamedTreebank(
        **record, folder=folder, train=splits["train"], dev=splits["dev"], test=splits["test"]
    )


def recorded_source(folder: Path) -> dict[str, str]:
    """The name, release, commit, licence and citation of a fetched treebank, or else nothing."""
    return json.loads((folder / _RECORD).read_bytes()) if (folder / _RECORD).is_file() else {}


def _name_and_release(name: str) -> tuple[str, str]:
    if not (match := _NAME.fullmatch(name)):
        raise ReadlabError(f"{name!r} is not a treebank's name, such as UD_French-Sequoia.")
    return match[1], match[2] or RELEASE


def _download(name: str, release: str, mirror: Path | None, files: Path) -> None:
    if mirror and not (mirror / name).is_dir():
        raise ReadlabError(
            f"The mirror has no {mirror / name}. Put a git clone of {REPOSITORIES}/{name} there, "
            "or fetch from upstream, with neither --mirror nor READLAB_MIRROR."
        )
    repository = (mirror / name).resolve().as_uri() if mirror else f"{REPOSITORIES}/{name}"
    log.info("Fetching release %s of %s", release, name)
    try:
        paths = ["*.conllu", "README*", "LICENSE*"]
        commit = check_out(repository, f"refs/tags/r{release}", paths, files)
    except GitError as error:
        raise ReadlabError(
            f"Cannot fetch release {release} of {name} from {repository} ({error}). Check the "
            "connection, and the name at https://universaldependencies.org. For another release, "
            f"write it like {name}@2.17."
        ) from None
    readme = "\n".join(path.read_text("utf-8", "replace") for path in files.glob("README*"))
    facts = dict(re.findall(r"^(License|Contributors|Includes text): *(.*\S)", readme, re.M))
    if facts.get("Includes text") == "no":
        raise ReadlabError(
            f"{name} is published without its words, so no parser can learn from it. Choose "
            f"another treebank, or add the words as {REPOSITORIES}/{name} explains."
        )
    makers = facts.get("Contributors", "The Universal Dependencies contributors")
    record = {
        "name": name,
        "release": release,
        "commit": commit,
        "licence": facts.get("License", "see LICENSE.txt"),
        "citation": f"{makers}. {name}, release {release}. {REPOSITORIES}/{name}. {_UD_PAPER}",
    }
    (files / _RECORD).write_bytes(json.dumps(record, indent=2, ensure_ascii=False).encode())
