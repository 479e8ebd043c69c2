"""Tell a treebank's training, development and test files apart by their names."""

import logging
import re
from pathlib import Path
from typing import Literal

from readlab.errors import ReadlabError

log = logging.getLogger(__name__)

Split = Literal["train", "dev", "test"]

_NAMES: dict[Split, re.Pattern[str]] = {
    "test": re.compile(r"(test(ing|s)?|tst|[de]test|eval(uation)?|heldout)(set|data)?"),
    "dev": re.compile(r"(dev(el(opment)?|test)?|val(id(ation)?)?)(set|data)?"),
    "train": re.compile(r"(train(ing)?|trn)(set|data)?"),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PURPOSES = {"train": "training", "dev": "development", "test": "testing"}


def split_of(path: Path) -> Split | None:
    """The split that a relative path names. An outer folder's name counts before a file's."""
    for part in path.parts:
        words = [word.lower() for word in _WORD.findall(part)]
        for split, name in _NAMES.items():
            if any(map(name.fullmatch, words)):
                return split
    return None


def files_for(split: Split, folder: Path, files: list[Path]) -> list[Path]:
    """Those of a folder's `files` that belong to `split`, and a line on what is left out.

    Files that name no split are used only if no file names this one, or if the folder itself does.
    Without test files, the development files stand in for them.
    """
    named = {file: split_of(file.relative_to(folder)) for file in files}
    found = set(named.values())
    wanted: set[Split | None] = {split} if split in found else {None}
    if split == "test" and "test" not in found and "dev" in found:
        wanted = {"dev"}
    if split_of(Path(folder.resolve().name)) == split and not {"train", "test"} <= found:
        wanted.add(None)
    chosen = [file for file in files if named[file] in wanted]
    others = [file for file in files if named[file] not in wanted]
    if not chosen:
        raise ReadlabError(
            f"{folder} holds no file for {_PURPOSES[split]}, only {_listed(others, folder)}. "
            "To use one of those all the same, name the file itself."
        )
    if others:
        used, unused = _listed(chosen, folder), _listed(others, folder)
        log.info("For %s, using %s and not %s.", _PURPOSES[split], used, unused)
    return chosen


def _listed(files: list[Path], folder: Path) -> str:
    """The files, or the subfolders that hold them, in a few words."""
    names = list(dict.fromkeys(file.relative_to(folder).parts[0] for file in files))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
