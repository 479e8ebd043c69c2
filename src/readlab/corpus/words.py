"""The word table: one row per word as the reader saw it."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from readlab.corpus.spacing import with_spacing
from readlab.errors import ReadlabError
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.io.labels import groups
from readlab.io.places import is_located, refuse_rows

KEY = ["sentence_id", "word_index"]
_FILE_NAME = re.compile(r".*\.(txt|[ct]sv|xlsx?|ods|parquet|rds|rdata|conll[ux]?)", re.IGNORECASE)


def as_words(words: pd.DataFrame | Iterable[str] | str, *, whole: bool = True) -> pd.DataFrame:
    """A checked word table, from a table or from sentences (a list, or text with one a line).

    Rows keep their order and their other columns. Sentences and words count from 1. A sentence
    that lacks a word is refused, unless the caller does not need them `whole`.
    """
    if isinstance(words, os.PathLike) or (isinstance(words, str) and _FILE_NAME.fullmatch(words)):
        raise ReadlabError(f"{words} names a file. Pass its words: readlab.read_words(path).")
    if not isinstance(words, pd.DataFrame):
        words = _split(words.splitlines() if isinstance(words, str) else words)
    words = with_columns(words, [*KEY, "word"])
    if words.empty:
        raise ReadlabError("The input has no words.")
    for column in KEY:
        refuse_words(words, words[column].isna(), f"has no {column}")
    with_numbers(words, ["word_index"])
    text = words["word"].astype("str")
    refuse_words(words, text.isna() | (text.str.strip() == ""), "has an empty word")
    refuse_words(
        words, words.duplicated(KEY), "repeats an earlier row's sentence_id and word_index"
    )
    words = words.assign(word=text)
    if whole:
        refuse_gaps(words)
    return words


def no_words() -> pd.DataFrame:
    """The word table of an experiment whose files have none."""
    return pd.DataFrame(columns=[*KEY, "word"]).astype({"word_index": int, "word": "str"})


def refuse_gaps(words: pd.DataFrame) -> None:
    """Refuse a sentence that lacks its first word, or one before its last."""
    refuse_words(
        words,
        follows_gap(words),
        lambda row: (
            f"has {words['word'].iloc[row]!r}, but the word before it in sentence "
            f"{words['sentence_id'].iloc[row]}, word {words['word_index'].iloc[row] - 1:g}, has no "
            "row. Predictors need whole sentences, so give the stimuli with every word"
        ),
    )


def follows_gap(words: pd.DataFrame) -> np.ndarray:
    """Whether the word before each one in its sentence has no row."""
    index = words["word_index"].to_numpy(float)
    sentence = groups(words, ["sentence_id"])
    order = np.lexsort((index, sentence))
    opens = np.diff(sentence[order], prepend=-1) > 0
    starts_late = index[order] > min(index.min(), 1)
    if (opens & starts_late).any() and positions_run_on(words):
        starts_late[:] = False
    gaps = np.empty(len(words), bool)
    gaps[order] = np.where(opens, starts_late, np.diff(index[order], prepend=0) > 1)
    return gaps


def positions_run_on(words: pd.DataFrame) -> bool:
    """Whether `word_index` counts through each text, and does not start again in each sentence."""
    text = groups(words, [name for name in words.columns if plain(name) == "text_id"])
    spans = words.assign(_text=text).groupby(["_text", "sentence_id"], observed=True)["word_index"]
    first, last = spans.min().sort_values(), spans.max()
    end_before = last[first.index].groupby(level=0).shift()
    # With no column for them, several texts show as sentences that start where others end.
    goes_on = (first > 2) & (first - 1).isin(last)
    return bool(
        (end_before.notna().any() and not (first <= end_before).any())
        or (goes_on.any() and (goes_on | (first <= 1)).all() and goes_on.mean() >= 0.5)
    )


def refuse_words(
    table: pd.DataFrame,
    bad: pd.Series | np.ndarray,
    fault: str | Callable[[int], str],
    name: str = "words",
) -> None:
    """`refuse_rows`, which also names the sentence and word of a row that knows no line."""
    if bad.any() and not is_located(table) and set(KEY) <= set(table.columns):
        row = int(np.argmax(np.asarray(bad, dtype=bool)))
        name += " (sentence {}, word {})".format(*(table[column].iloc[row] for column in KEY))
    refuse_rows(table, name, bad, fault)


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
    return with_spacing(pd.DataFrame(rows, columns=[*KEY, "word"]), True)
