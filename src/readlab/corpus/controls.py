"""Predictors that depend on the word alone."""

import pandas as pd
import regex

_GRAPHEME = regex.compile(r"\X")


def word_length(words: pd.Series) -> pd.Series:
    """Length in graphemes, so that a letter with its accent or vowel sign counts once."""
    return words.map(lambda word: len(_GRAPHEME.findall(word)))
