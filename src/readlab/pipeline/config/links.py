"""Refusing symbolic links where DVC would miss a change behind them."""

import os
import re
from pathlib import Path

from readlab.errors import ReadlabError
from readlab.pipeline.project import CONF, DATA

# With the cache type `symlink`, DVC itself links each file to its content.
_IN_DVC_CACHE = re.compile(r".*/files/md5/[0-9a-f]{2}/[0-9a-f]{30}")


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
