"""Reading text, fingerprinting folders, and writing files that are whole or absent."""

import codecs
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from readlab.errors import ReadlabError

MOST_BYTES = 4_000_000_000
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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

    Code pages cannot be told apart, so text that is not Unicode is refused unless `encoding` names
    one. A file in Unicode is read as that, whichever `encoding` the files beside it need.
    """
    check_size(path)
    content = path.read_bytes()
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    used = marked or (encoding if encoding and not _is_utf8_beyond_ascii(content) else "utf-8")
    try:
        text = content.decode(used)
    except LookupError:
        raise ReadlabError(f"There is no encoding {encoding!r}. Try a name like cp1251.") from None
    except UnicodeDecodeError as error:
        raise _undecodable(path, content, error.start, used) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ReadlabError(
            f"{path}, line {line} has a zero byte, which text does not. If the file is UTF-16 with "
            "no byte-order mark, write `encoding: utf-16-le`."
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _is_utf8_beyond_ascii(content: bytes) -> bool:
    return not content.isascii() and content.decode(errors="replace").encode() == content


def _undecodable(path: Path, content: bytes, at: int, encoding: str) -> ReadlabError:
    before = content[:at].decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    lines = before.split("\n")
    shown = lines[-1][-40:] + content[at : at + 40].decode(encoding, "replace").splitlines()[0]
    return ReadlabError(
        f"{path} is not {'Unicode' if encoding == 'utf-8' else encoding} text: line {len(lines)} "
        f"reads {shown!r}. Save it as UTF-8, or name its code page, as in `encoding: cp1252`. That "
        "is Windows' for Western Europe; cp1250 is for Central Europe, and cp1251 for Cyrillic."
    )


def folder_digest(folder: Path) -> str:
    """SHA-256 over the path and the contents of every file below `folder`."""
    lines = []
    for path in folder.rglob("*"):
        if path.is_file() and path.name != ".DS_Store":
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            lines.append(f"{path.relative_to(folder).as_posix()} {digest}\n")
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
