"""Splitting passages into sentences, between the rows of a word table."""

import logging

import numpy as np
import pandas as pd
import regex

from readlab.corpus.display import spaces_after
from readlab.corpus.words import KEY
from readlab.io.labels import first_rows, groups, labels

log = logging.getLogger(__name__)
_FINAL_MARK = regex.compile(r"[\p{Sentence_Terminal}…][\p{Quotation_Mark}\p{Pe}]*$")
_ENCLOSING = regex.compile(r"[\p{Quotation_Mark}\p{Ps}\p{Pe}]+")
_CLOSING = regex.compile(r"[\p{Pf}\p{Pe}]+")
_INITIAL = regex.compile(r"(?!I\.)\p{L}\p{M}*\.")
_QUOTED_CRY = regex.compile(r"[?!]\p{Quotation_Mark}+$")
_DEVANAGARI = regex.compile(r"\p{Devanagari}")
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")
# The library sees this many rows on each side of a final mark, without quotation marks and
# brackets. Given a whole passage, it finds no sentences within a quotation, nor after what looks
# like a list's `2)`.
_REACH = 2


def split_passages(words: pd.DataFrame, language: str | None, numbered: bool) -> pd.DataFrame:
    """The same rows, which are in order, with a key for each sentence of a passage.

    If no `sentence_id` holds more than one sentence, `words` is returned as it is. Otherwise the
    old id becomes the `text_id`, unless there is one. The new ids count from 1 if the old ones
    were just `numbered`, and else read like 12-s1.
    """
    passage = groups(words, ["sentence_id"])
    opens = np.diff(passage, prepend=-1) > 0
    rows, bounds = words["word"].tolist(), np.append(first_rows(passage), len(words))
    finals = words["word"].isin(list(filter(_FINAL_MARK.search, set(rows)))).to_numpy()
    candidates = np.unique(passage[finals & ~np.roll(opens, -1)])
    if not len(candidates):
        return words
    spaces = spaces_after(words)
    for number in candidates:
        own = slice(*bounds[number : number + 2])
        opens[own][_later_starts(rows[own], spaces[own], language)] = True
    sentence = np.cumsum(opens) - 1
    if sentence[-1] == passage[-1]:
        return words
    log.info(
        "Passages were split, which gives %d sentences. To keep each whole, write "
        "`split_sentences: false`.",
        sentence[-1] + 1,
    )
    number = sentence - sentence[first_rows(passage)][passage] + 1
    ids = sentence + 1 if numbered else labels(words["sentence_id"]) + "-s" + number.astype(str)
    position = words["word_index"].to_numpy()
    # Counting from the word before keeps a gap at the start of a sentence in sight.
    before = np.where(number > 1, np.roll(position, 1)[first_rows(sentence)][sentence], 0)
    split = words.assign(sentence_id=ids, word_index=position - before)
    if "text_id" not in words:
        split["text_id"] = words["sentence_id"]
    if "text_id" not in words or not words.duplicated(["text_id", "word_index"]).any():
        split["text_position"] = position
    if (spaces_after(split) != spaces).any():
        split["space_after"] = spaces
    return split[[*KEY, *split.columns.drop(KEY)]]


def _later_starts(rows: list[str], spaces: np.ndarray, language: str | None) -> list[int]:
    """The rows, after the first, at which a sentence of one passage begins."""
    has_capitals = any(row != row.lower() for row in rows)
    pieces = [_ENCLOSING.sub("", row) + " " * int(s) for row, s in zip(rows, spaces, strict=True)]
    starts = []
    for final, row in enumerate(rows[:-1]):
        if not _FINAL_MARK.search(row) or _INITIAL.fullmatch(row):
            continue
        start = final + 1
        while start < len(rows) and _closes(rows[start], spaces[start - 1]):
            start += 1
        after = "".join(pieces[start : start + _REACH]).lstrip()
        letter = _FIRST_LETTER.search(after)
        # A small letter after a full stop shows an abbreviation that the library does not know.
        if not letter or (has_capitals and letter[0].islower()) or _FINAL_MARK.match(rows[start]):
            continue
        if _is_boundary("".join(pieces[max(0, final + 1 - _REACH) : start]), after, language):
            starts.append(start)
    # `"Why?" Ann asked.` is one sentence, where nothing else shows that the row is a passage.
    return [] if len(starts) == 1 and _QUOTED_CRY.search(rows[starts[0] - 1]) else starts


def _closes(row: str, after_space: bool) -> bool:
    return bool((_CLOSING if after_space else _ENCLOSING).fullmatch(row))


def _is_boundary(before: str, after: str, language: str | None) -> bool:
    from sentencex import get_sentence_boundaries

    # The rules for English know every script's final marks, but only English abbreviations.
    language = language or ("hi" if _DEVANAGARI.search(before) else "en")
    found = get_sentence_boundaries(language, before + after)
    return any(len(before.rstrip()) <= each["end_index"] <= len(before) for each in found)
