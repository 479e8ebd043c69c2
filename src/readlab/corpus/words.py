"""The word table: one row per word as the reader saw it."""

import os
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.io.columns import with_columns, with_numbers
from readlab.io.places import refuse_rows

KEY = ["sentence_id", "word_index"]
_FILE_NAME = re.compile(r".*\.(txt|[ct]sv|xlsx?|ods|parquet|rds|rdata|conll[ux]?)", re.IGNORECASE)


def as_words(words: pd.DataFrame | Iterable[str] | str) -> pd.DataFrame:
    """A checked word table, from a table or from sentences (a list, or text with one a line).

    Rows keep their order and their other columns. Sentences and words count from 1.
    """
    if isinstance(words, os.PathLike) or (isinstance(words, str) and _FILE_NAME.fullmatch(words)):
        raise ReadlabError(f"{words} names a file. Pass its words: readlab.read_words(path).")
    if not isinstance(words, pd.DataFrame):
        words = _split(words.splitlines() if isinstance(words, str) else words)
    words = with_columns(words, [*KEY, "word"])
    if words.empty:
        raise ReadlabError("The input has no words.")
    for column in KEY:
        refuse_rows(words, "words", words[column].isna(), f"has no {column}")
    with_numbers(words, ["word_index"])
    text = words["word"].astype("str")
    refuse_rows(words, "words", text.isna() | (text.str.strip() == ""), "has an empty word")
    refuse_rows(
        words, "words", words.duplicated(KEY), "repeats an earlier row's sentence_id and word_index"
    )
    return words.assign(word=text)


def sentence_rows(words: pd.DataFrame) -> list[np.ndarray]:
    """The row positions of each sentence, in word order; sentences as they first appear."""
    sentence, _ = pd.factorize(words["sentence_id"])
    order = np.lexsort((words["word_index"].to_numpy(dtype=float), sentence))
    return np.split(order, np.flatnonzero(np.diff(sentence[order])) + 1)


def is_mark(character: str) -> bool:
    """Whether the character is a punctuation mark."""
    return unicodedata.category(character).startswith("P")


def _split(sentences: Iterable[str]) -> pd.DataFrame:
    sentences = list(sentences)
    for number, sentence in enumerate(sentences, start=1):
        if not isinstance(sentence, str):
            raise ReadlabError(f"Sentence {number} must be one string, and is {sentence!r}.")
    rows = [
        (sentence_id, word_index, word)
        for sentence_id, words in enumerate(filter(None, map(str.split, sentences)), start=1)
        for word_index, word in enumerate(words, start=1)
    ]
    return pd.DataFrame(rows, columns=[*KEY, "word"])
