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


def with_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """`table` with columns of exactly these names, which it may have had in another case."""
    for name in names:
        if name not in table:
            alike = [c for c in table.columns if _plain(c) == _plain(name)]
            if len(alike) != 1:
                raise unknown("column", name, table.columns)
            table = table.rename(columns={alike[0]: name})
    return table


def with_numbers(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """`with_columns`, for columns that must hold numbers."""
    table = with_columns(table, names)
    for name in names:
        if not pd.api.types.is_numeric_dtype(column := table[name]):
            cells = column.dropna().astype("str")
            strays = cells[pd.to_numeric(cells.str.replace(",", "."), errors="coerce").isna()]
            example = next(iter(strays if len(strays) else cells), "")
            raise ReadlabError(f"The column {name!r} must hold numbers, and has text: {example!r}.")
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


def refuse_rows(table: pd.DataFrame, name: str, bad: pd.Series | np.ndarray, fault: str) -> None:
    """Name the first `bad` row of a table that has the words' key, and say what is wrong."""
    if bad.any():
        row = int(np.argmax(np.asarray(bad, dtype=bool)))
        sentence, index = (table[column].iloc[row] for column in KEY)
        raise ReadlabError(
            f"Row {row + 1} of the {name} (sentence {sentence}, word {index}) {fault}."
        )
