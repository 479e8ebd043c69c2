"""The word table: one row per word as the reader saw it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError, unknown

KEY = ["sentence_id", "word_index"]


def as_words(words: pd.DataFrame | Iterable[str] | str) -> pd.DataFrame:
    """A checked word table, from a table or from sentences (a list, or text with one a line).

    Rows keep their order and their other columns. Sentences and words count from 1.
    """
    if not isinstance(words, pd.DataFrame):
        words = _split(words.splitlines() if isinstance(words, str) else words)
    words = with_columns(words, [*KEY, "word"])
    if words.empty:
        raise ReadlabError("The input has no words.")
    for column in KEY:
        _refuse(words, words[column].isna(), f"has no {column}")
    if not pd.api.types.is_numeric_dtype(words["word_index"]):
        raise ReadlabError("word_index must hold numbers: each word's position in its sentence.")
    text = words["word"].astype("str")
    _refuse(words, text.isna() | (text.str.strip() == ""), "has an empty word")
    _refuse(words, words.duplicated(KEY), "repeats an earlier row's sentence_id and word_index")
    return words.assign(word=text)


def sentence_rows(words: pd.DataFrame) -> list[np.ndarray]:
    """The row positions of each sentence, in word order; sentences as they first appear."""
    sentence, _ = pd.factorize(words["sentence_id"])
    order = np.lexsort((words["word_index"].to_numpy(dtype=float), sentence))
    return np.split(order, np.flatnonzero(np.diff(sentence[order])) + 1)


def with_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """`table` with columns of exactly these names, which it may have had in another case."""
    for name in names:
        if name not in table:
            alike = [c for c in table.columns if _plain(c) == _plain(name)]
            if len(alike) != 1:
                raise unknown("column", name, table.columns)
            table = table.rename(columns={alike[0]: name})
    return table


def _plain(name: object) -> str:
    return "_".join(str(name).casefold().split())


def _split(sentences: Iterable[str]) -> pd.DataFrame:
    rows = [
        (sentence_id, word_index, word)
        for sentence_id, words in enumerate(filter(None, map(str.split, sentences)), start=1)
        for word_index, word in enumerate(words, start=1)
    ]
    return pd.DataFrame(rows, columns=[*KEY, "word"])


def _refuse(words: pd.DataFrame, bad: pd.Series, fault: str) -> None:
    if bad.any():
        row = int(np.argmax(bad.to_numpy(dtype=bool)))
        sentence, index = (words[column].iloc[row] for column in KEY)
        raise ReadlabError(
            f"Row {row + 1} of the words (sentence {sentence}, word {index}) {fault}."
        )
