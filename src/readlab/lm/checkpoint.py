"""Finished sentences' scores, kept on disk so that a killed run can go on."""

import hashlib
import sqlite3
from pathlib import Path

import numpy as np

from readlab.errors import ReadlabError
from readlab.lm.alignment import Encoded
from readlab.source_code import code_digest


class Checkpoint:
    """Scores by sentence, in a file or, without one, in memory.

    A score is found only under the `context` (model and settings) and the code that made it.
    """

    def __init__(self, path: Path | None, context: str) -> None:
        code = code_digest("readlab.lm.importance")
        self._salt = hashlib.sha256(f"{code} {context}".encode()).digest()
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._database = sqlite3.connect(path or ":memory:", isolation_level=None)
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute("CREATE TABLE IF NOT EXISTS scores (key PRIMARY KEY, scores)")
        except sqlite3.Error as error:
            raise ReadlabError(f"Cannot use the checkpoint {path} ({error}). Delete it.") from error

    def key(self, sentence: Encoded) -> bytes:
        tokens = np.stack([sentence.ids, sentence.word_of_token]).astype(np.int64)
        return hashlib.sha256(self._salt + tokens.tobytes()).digest()

    def get(self, key: bytes) -> np.ndarray | None:
        row = self._database.execute("SELECT scores FROM scores WHERE key = ?", [key]).fetchone()
        return None if row is None else np.frombuffer(row[0])

    def put(self, key: bytes, scores: np.ndarray) -> None:
        self._database.execute("REPLACE INTO scores VALUES (?, ?)", [key, scores.tobytes()])

    def close(self) -> None:
        self._database.close()
