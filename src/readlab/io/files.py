"""Reading text, fingerprinting folders, and writing files that are whole or absent."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from charset_normalizer import from_bytes

from readlab.errors import ReadlabError

MOST_BYTES = 4_000_000_000


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        partial = Path(scratch, path.name)
        yield partial
        partial.replace(path)


def check_size(path: Path, size: int | None = None) -> None:
    """Refuse a file past the limit, by its own size or by the `size` to which it unpacks."""
    size = path.stat().st_size if size is None else size
    if size > MOST_BYTES:
        raise ReadlabError(
            f"{path} holds {size / 1e9:.1f} GB; the limit is {MOST_BYTES / 1e9:g} GB. "
            "Save it with fewer columns, or as several files."
        )


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text, with plain line ends.

    A free guess at the code page garbles short files, so any but Windows-1252 must be named. A
    file in Unicode is read as that, whichever `encoding` the files beside it need.
    """
    check_size(path)
    try:
        text = _decoded(path.read_bytes(), encoding)
    except LookupError:
        raise ReadlabError(f"There is no encoding {encoding!r}. Try a name like cp1251.") from None
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise ReadlabError(
            f"{path} is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. Save it as UTF-8, "
            "or name its code page, as in `encoding: cp1251` or `--encoding cp1251`."
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decoded(content: bytes, encoding: str | None) -> str | None:
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # Valid UTF-8 is never an accident, however odd its characters look.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if encoding and (
        not match or content.isascii() or not (match.bom or match.encoding == "utf_8")
    ):
        return content.decode(encoding)
    if match is None or (match.encoding == "cp1252" and match.chaos > 0.5):
        return None
    return str(match)


def folder_digest(folder: Path) -> str:
    """SHA-256 over the path and the contents of every file below `folder`."""
    lines = []
    for path in folder.rglob("*"):
        if path.is_file() and path.name != ".DS_Store":
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            lines.append(f"{path.relative_to(folder).as_posix()} {digest}\n")
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
