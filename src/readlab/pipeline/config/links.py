"""Refusing symbolic links where DVC would miss a change behind them."""

import os
import re
from pathlib import Path

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.pipeline.project import CONF, DATA

# With the cache type `symlink`, DVC itself links each file to its content.
_IN_DVC_CACHE = re.compile(r".*/files/md5/[0-9a-f]{2}/[0-9a-f]{30}")
_NEWLINE = "hash: md5\n  md5: 68b329da9893e34099c7d8ad5cb9c940\n  size: 1"
# With a single dependency, DVC would take data/ for a download of it.
_AFTER_CODE = f"""\
# DVC is to record data/ only after the stage `code`, which writes these, has found no link in it.
deps:
- path: results/joint/.keep
  {_NEWLINE}
- path: results/predictor/.keep
  {_NEWLINE}
"""


def record_data_after_code(version: Path = Path("data.dvc")) -> None:
    """Make data.dvc wait for `refuse_links`, since DVC would otherwise often come to it first."""
    if not re.search("^deps:", text := version.read_text(encoding="utf-8"), re.MULTILINE):
        with atomic(version) as partial:
            partial.write_bytes((text + _AFTER_CODE).encode())


def refuse_links() -> None:
    """DVC does not look inside a linked folder, and replaces a linked file in data/ by a copy."""
    for top in (DATA, CONF):
        for path in [top, *_below(top)]:
            if not path.is_symlink() or _IN_DVC_CACHE.fullmatch(path.resolve().as_posix()):
                continue
            if top == DATA or path.is_dir():
                raise ReadlabError(
                    f"{path} is a link to {path.readlink()}. DVC cannot keep the versions of what "
                    "lies behind a link, so old results would pass for current. Put a copy in the "
                    "link's place, and copy it again when it changes."
                )


def _below(top: Path) -> list[Path]:
    return [Path(at, name) for at, folders, files in os.walk(top) for name in [*folders, *files]]
