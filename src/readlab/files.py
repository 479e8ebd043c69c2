"""Reading text, fingerprinting folders, and writing files that are whole or absent."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from charset_normalizer import from_bytes

from readlab.errors import ReadlabError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        partial = Path(scratch, path.name)
        yield partial
        partial.replace(path)


def read_text(path: Path) -> str:
    """A file's text, with plain line ends.

    A free guess at the code page garbles short files, so only three encodings count.
    """
    matches = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf
    )
    # Valid UTF-8 is never an accident, however odd its characters look.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match) or (match.encoding == "cp1252" and match.chaos > 0.5):
        raise ReadlabError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def folder_digest(folder: Path) -> str:
    """SHA-256 over the path and the contents of every file below `folder`."""
    lines = []
    for path in folder.rglob("*"):
        if path.is_file() and path.name != ".DS_Store":
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            lines.append(f"{path.relative_to(folder).as_posix()} {digest}\n")
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
