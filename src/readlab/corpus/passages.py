"""Splitting passages into sentences, between the rows of a word table."""

import logging

import numpy as np
import pandas as pd
import regex

from readlab.corpus.display import spaces_after
from readlab.corpus.spacing import sentences_with
from readlab.corpus.words import KEY
from readlab.io.labels import first_rows, groups, labels

log = logging.getLogger(__name__)
_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…]")
_DEVANAGARI = regex.compile(r"\p{Devanagari}")
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")


def split_passages(words: pd.DataFrame, language: str | None, numbered: bool) -> pd.DataFrame:
    """The same rows, which are in order, with a key for each sentence of a passage.

    If no `sentence_id` holds more than one sentence, `words` is returned as it is. Otherwise the
    old id becomes the `text_id`, unless there is one. The new ids count from 1 if the old ones
    were just `numbered`, and else read like 12-s1.
    """
    passage = groups(words, ["sentence_id"])
    spaces = spaces_after(words)
    opens = np.diff(passage, prepend=-1) > 0
    for start, rows in sentences_with(
        _TERMINAL, words["word"].mask(np.roll(opens, -1), ""), passage
    ):
        rows[-1] = words["word"].iloc[start + len(rows) - 1]
        opens[start + _later_starts(rows, spaces[start : start + len(rows)], language)] = True
    sentence = np.cumsum(opens) - 1
    if sentence[-1] == passage[-1]:
        return words
    log.info(
        "The stimuli were split into %d sentences. To keep each of the %d as one, write "
        "`split_sentences: false`.",
        sentence[-1] + 1,
        passage[-1] + 1,
    )
    number = sentence - sentence[first_rows(passage)][passage] + 1
    ids = labels(words["sentence_id"]) + "-s" + number.astype(str)
    position = words["word_index"].to_numpy()
    # Counting from the word before keeps a gap at the start of a sentence in sight.
    before = np.where(number > 1, np.roll(position, 1)[first_rows(sentence)][sentence], 0)
    split = words.assign(
        sentence_id=sentence + 1 if numbered else ids, word_index=position - before
    )
    if "text_id" not in words:
        split["text_id"] = words["sentence_id"]
    if not split.assign(word_index=position).duplicated(["text_id", "word_index"]).any():
        split["text_position"] = position
    if (spaces_after(split) != spaces).any():
        split["space_after"] = spaces
    return split[[*KEY, *split.columns.drop(KEY)]]


def _later_starts(rows: list[str], spaces: np.ndarray, language: str | None) -> np.ndarray:
    """The rows, after the first, at which a sentence of the passage begins."""
    from sentencex import get_sentence_boundaries

    pieces = [row + " " * int(space) for row, space in zip(rows, spaces, strict=True)]
    text = "".join(pieces)
    row_at = {offset: row for row, offset in enumerate(np.cumsum(list(map(len, pieces))), start=1)}
    # English rules know every script's final marks, but only English abbreviations.
    language = language or ("hi" if _DEVANAGARI.search(text) else "en")
    has_capitals = text != text.lower()
    starts = []
    for found in get_sentence_boundaries(language, text):
        offset = found["end_index"] - len(found["text"].lstrip())
        letter = _FIRST_LETTER.search(found["text"])
        # A small letter after a full stop shows an abbreviation that the rules do not know.
        if offset in row_at and letter and not (has_capitals and letter[0].islower()):
            starts.append(row_at[offset])
    return np.array(starts, int)
