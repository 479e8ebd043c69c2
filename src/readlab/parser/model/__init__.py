"""A trained model, and its file: a zip archive of one JSON document and NumPy arrays."""

import json
import zipfile
import zlib
from dataclasses import dataclass, fields, is_dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from readlab.errors import ReadlabError
from readlab.io.files import atomic, check_size
from readlab.parser.model.decoding import Parser
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.tagger import Tagger
from readlab.parser.model.tokeniser import Tokeniser

FORMAT = "readlab parser"
FORMAT_VERSION = 2
# What zipfile, json and numpy raise on bytes that they did not write.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, repr=False)
class Model:
    """All that turns text into parses. `provenance` says what it was trained on, and how.

    `sentence_hashes` lets `evaluate` notice sentences that it was trained on.
    """

    provenance: dict[str, Any]
    tokeniser: Tokeniser
    lexicon: Lexicon
    tagger: Tagger
    parser: Parser
    sentence_hashes: np.ndarray | None = None

    def __repr__(self) -> str:
        return "<Model with features {features!r}, from {sentences} sentences>".format(
            **self.provenance
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, whose bytes depend on nothing but the model."""
        arrays: dict[str, np.ndarray] = {}
        document = {"format": FORMAT, "version": FORMAT_VERSION, **_plain(self, "", arrays)}
        with atomic(Path(path)) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(document))
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(name), "w") as member:
                    np.save(member, array, allow_pickle=False)


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model that this or an earlier release saved."""
    if not Path(path).is_file():
        raise ReadlabError(f"There is no model file at {path}. Make one with `readlab train`.")
    check_size(Path(path))
    content = BytesIO(Path(path).read_bytes())
    try:
        with zipfile.ZipFile(content) as archive:
            check_size(Path(path), sum(member.file_size for member in archive.infolist()))
            document = json.loads(archive.read("model.json"))
            if document["format"] != FORMAT:
                raise ValueError("another format")
            if document["version"] <= FORMAT_VERSION:
                model = _restore(Model, document, archive)
                for column in model.tagger.columns:
                    column.weights.check(len(column.classes))
                model.parser.check()
                return model
    except _DAMAGE as error:
        raise ReadlabError(
            f"{path} is not a readlab model, or is damaged. Copy or train it again."
        ) from error
    raise ReadlabError(
        f"{path} has model format {document['version']}, and this readlab reads formats up to "
        f"{FORMAT_VERSION}. Upgrade readlab."
    )


def as_model(model: Model | str | PathLike[str]) -> Model:
    """A model as it is, or read from its path."""
    return model if isinstance(model, Model) else load_model(model)


def _plain(value: Any, name: str, arrays: dict[str, np.ndarray]) -> Any:
    """`value` for JSON. Its arrays move to `arrays`, and leave their names there behind."""
    if isinstance(value, np.ndarray):
        arrays[member := f"{name[1:]}.npy"] = value
        return member
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {key: _plain(part, f"{name}/{key}", arrays) for key, part in parts.items()}
    if isinstance(value, list):
        return [_plain(item, f"{name}/{index}", arrays) for index, item in enumerate(value)]
    return value


def _restore(kind: Any, value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(kind, UnionType):
        return None if value is None else _restore(get_args(kind)[0], value, archive)
    if kind is np.ndarray:
        return np.load(BytesIO(archive.read(value)), allow_pickle=False)
    if isinstance(kind, type) and is_dataclass(kind):
        # A field that an earlier format lacks keeps its default.
        stored = [field for field in fields(kind) if field.name in value]
        return kind(**{f.name: _restore(f.type, value[f.name], archive) for f in stored})
    if get_origin(kind) is list and kind != list[str]:
        return [_restore(get_args(kind)[0], item, archive) for item in value]
    return value
