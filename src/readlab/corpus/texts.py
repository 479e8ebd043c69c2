"""Which words a reader met in one go: a sentence, or a text of several sentences."""

import numpy as np
import pandas as pd

from readlab.corpus.words import positions_run_on, refuse_words, sentence_rows
from readlab.errors import unknown
from readlab.io.columns import plain, with_columns
from readlab.io.labels import groups, labels


def text_columns(words: pd.DataFrame) -> list[str]:
    """Those of the optional columns that say how words join up into a text, however spelled."""
    return [c for c in words.columns if plain(c) in ("text_id", "text_position", "space_after")]


def has_texts(words: pd.DataFrame) -> bool:
    return "text_id" in map(plain, words.columns)


def context_rows(words: pd.DataFrame, context: str | None = None) -> list[np.ndarray]:
    """The row positions of each sentence or each text, in the order of reading.

    A text is the sentences of one `text_id`, or all of them if there is no such column. With no
    `context`, it is the text where there are texts, and else the sentence. A text that lacks a
    sentence is refused.
    """
    if _chosen(words, context) == "sentence":
        return sentence_rows(words)
    order, opens_text, after_gap = reading_order(words)
    advice = "Add that sentence, number the sentences in a row, or choose the context `sentence`"
    missing = np.isin(np.arange(len(words)), order[after_gap & ~opens_text])
    refuse_words(words, missing, f"follows a sentence or word that its text lacks. {advice}")
    return np.split(order, np.flatnonzero(opens_text)[1:])


def previous_rows(words: pd.DataFrame, context: str | None = None) -> np.ndarray:
    """For each row, the position of the word before it. It is -1 at an edge and after a gap."""
    if _chosen(words, context) == "sentence":
        order = np.concatenate(sentence_rows(words))
        new_sentence = np.diff(groups(words, ["sentence_id"])[order], prepend=-1) != 0
        breaks = new_sentence | (np.diff(words["word_index"].to_numpy(float)[order], prepend=0) > 1)
    else:
        order, opens_text, after_gap = reading_order(words)
        breaks = opens_text | after_gap
    previous = np.empty(len(words), int)
    previous[order] = np.where(breaks, -1, np.roll(order, 1))
    return previous


def _chosen(words: pd.DataFrame, context: str | None) -> str:
    if context not in ("sentence", "text", None):
        raise unknown("context", str(context), ["sentence", "text"])
    return context or ("text" if has_texts(words) else "sentence")


def reading_order(words: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row positions, a text after another. For each in turn: whether it opens a text, and
    whether a word or sentence is missing before it.

    Positions that run through a text give its order. Failing those, the numbers in its
    sentences' ids do, and failing those, the order of the rows.
    """
    text, sentence = _text_numbers(words), groups(words, ["sentence_id"])
    index = words["word_index"].to_numpy(float)
    if "text_position" in words or positions_run_on(words):
        position = words.get("text_position", words["word_index"]).to_numpy(float)
        if not pd.MultiIndex.from_arrays([text, position]).has_duplicates:
            order = np.lexsort((position, text))
            return order, _changes(text[order]), np.diff(position[order], prepend=0) > 1
    stem, number = _numbered(words["sentence_id"])
    by_number = pd.Series(stem).groupby(text).transform("nunique").to_numpy() == 1
    order = np.lexsort((index, sentence, np.where(by_number, number, 0), text))
    opens, opens_text = _changes(sentence[order]), _changes(text[order])
    if not by_number.all():
        shuffled = ~by_number & (np.diff(sentence, prepend=0) < 0)
        advice = "Sort the rows as they were read, or number the sentences"
        refuse_words(words, shuffled, f"is out of order, so its text's order is unknown. {advice}")
    # A number that another text has is not missing from this one.
    distinct = pd.Series(number).groupby(stem).rank(method="dense").to_numpy()
    lacks_sentence = np.diff((number - distinct)[order], prepend=0) > 0
    lacks_sentence &= ~_changes(stem[order])
    first = 1 if positions_run_on(words) else min(index.min(), 1)
    lacks_first_word = (index[order] > first) & (np.diff(index[order], prepend=0) != 1)
    lacks_word = np.diff(index[order], prepend=0) > 1
    return order, opens_text, np.where(opens, lacks_sentence | lacks_first_word, lacks_word)


def _changes(values: np.ndarray) -> np.ndarray:
    return np.diff(values, prepend=-1) != 0


def _numbered(ids: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each id taken apart: a code for what surrounds its last number, and that number."""
    codes, distinct = pd.factorize(ids)
    names = labels(pd.Series(distinct))
    number = names.str.extract(r"([0-9]+)[^0-9]*$")[0].astype(float).fillna(0).to_numpy()
    stem = pd.factorize(names.str.replace(r"[0-9]+([^0-9]*)$", r"#\1", regex=True))[0]
    return stem[codes], number[codes]


def _text_numbers(words: pd.DataFrame) -> np.ndarray:
    if not has_texts(words):
        return np.zeros(len(words), int)
    ids = with_columns(words, ["text_id"])["text_id"]
    refuse_words(words, ids.isna(), "has no text_id")
    text = pd.factorize(ids)[0]
    strays = text != pd.Series(text).groupby(groups(words, ["sentence_id"])).transform("first")
    fault = "is in another text than its sentence. Give each sentence a sentence_id of its own"
    refuse_words(words, strays, fault)
    return text
