"""Renewing the files that `readlab init` copied into a project, with the user's edits kept.

release_0_2/ has the files as that release wrote them. What differs from those is the user's.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from configobj import ConfigObj, ConfigObjError
from ruamel.yaml import YAML, YAMLError

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.pipeline.config.new_project import TEMPLATE

_EARLIER = Path(__file__).with_name("release_0_2")
_ABSENT = object()


@dataclass
class Renewal:
    """A file's new `text`, and the user's edits that it has `kept` and `dropped`."""

    text: str
    kept: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


def renewed(path: Path, text: str) -> Renewal:
    """The installed release's version of the project's file at `path`, which has `text` now."""
    name, merge = _FILES[path.as_posix()]
    new = (TEMPLATE / name).read_text("utf-8")
    old = (_EARLIER / name).read_text("utf-8") if (_EARLIER / name).exists() else new
    if text in (old, new, ""):
        return Renewal(new)
    try:
        return merge(text, old, new)
    except (YAMLError, ConfigObjError) as error:
        raise ReadlabError(f"Cannot read {path}: {error}") from error


def renew(path: Path) -> Iterator[str]:
    """Renew one file, and say what became of it."""
    text = path.read_text("utf-8-sig") if path.exists() else ""
    renewal = renewed(path, text)
    if renewal.text == text:
        return
    yield f"Renewed {path}."
    if renewal.kept:
        yield f"  Kept your edits: {', '.join(renewal.kept)}"
    if renewal.dropped:
        yield f"  NOT KEPT, since readlab has changed them too: {', '.join(renewal.dropped)}"
    # Comments are not merged, so any edit at all earns a copy.
    if text and text != _as_written(path):
        yield f"  Your version is now {back_up(path)}."
    with atomic(path) as partial:
        partial.write_bytes(renewal.text.encode())


def back_up(path: Path) -> Path:
    """Copy a file to a name that neither DVC nor Hydra reads. No other copy is overwritten."""
    content = path.read_bytes()
    names = (path.with_name(f"{path.name}.before-upgrade{n or ''}") for n in count())
    copy = next(name for name in names if not name.exists() or name.read_bytes() == content)
    with atomic(copy) as partial:
        partial.write_bytes(content)
    return copy


def _as_written(path: Path) -> str:
    name, _ = _FILES[path.as_posix()]
    return next(f for f in (_EARLIER / name, TEMPLATE / name) if f.exists()).read_text("utf-8")


def _merge_lines(text: str, old: str, new: str) -> Renewal:
    mine, before, after = text.splitlines(), old.splitlines(), new.splitlines()
    # The user's lines come last, where they overrule readlab's.
    added = [line for line in mine if line not in {*before, *after}]
    removed = [line for line in before if line in after and line not in mine]
    lines = [line for line in after if line not in removed] + added
    edits = [*filter(None, added), *(f"no {line}" for line in removed)]
    return Renewal("".join(f"{line}\n" for line in lines), edits)


def _merge_settings(text: str, old: str, new: str) -> Renewal:
    """DVC's configuration is the user's to edit, so it only gains the keys that it lacks."""
    mine, merged = (ConfigObj(text.splitlines(), interpolation=False) for _ in range(2))
    for section, settings in ConfigObj(new.splitlines()).items():
        for key, value in settings.items():
            merged.setdefault(section, {}).setdefault(key, value)
    return Renewal(text if merged == mine else "\n".join([*merged.write(), ""]))


def _merge_yaml(text: str, old: str, new: str) -> Renewal:
    yaml, renewal = YAML(), Renewal(new)
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 100
    mine, merged = yaml.load(text), yaml.load(new)
    if not isinstance(mine, dict):
        raise YAMLError("it must consist of keys and values")
    _merge_keys(mine, yaml.load(old), merged, "", renewal)
    if renewal.kept:
        yaml.dump(merged, output := io.StringIO())
        renewal.text = output.getvalue()
    return renewal


def _merge_keys(mine: Any, old: Any, merged: Any, at: str, renewal: Renewal) -> None:
    """Put the differences between `old` and `mine` into `merged`, unless it has others there."""
    for key in {**old, **mine}:
        yours, before, after = (each.get(key, _ABSENT) for each in (mine, old, merged))
        if yours in (before, after):
            continue
        # The parts of a stage must fit each other, so a stage is taken whole or not at all.
        if at != "stages." and all(isinstance(each, dict) for each in (yours, before, after)):
            _merge_keys(yours, before, after, f"{at}{key}.", renewal)
        elif before != after:
            renewal.dropped.append(f"{at}{key}")
        else:
            renewal.kept.append(f"{at}{key}")
            if yours is _ABSENT:
                del merged[key]
            else:
                merged[key] = yours


_FILES: dict[str, tuple[str, Callable[[str, str, str], Renewal]]] = {
    ".gitignore": ("gitignore.txt", _merge_lines),
    ".dvcignore": ("dvcignore.txt", _merge_lines),
    ".dvc/config": ("dvc-config.ini", _merge_settings),
    "conf/base.yaml": ("base.yaml", _merge_yaml),
    "dvc.yaml": ("pipeline.yaml", _merge_yaml),
}
RENEWED = [Path(place) for place in _FILES]
