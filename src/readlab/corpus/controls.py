"""Predictors that depend on the word alone."""

import pandas as pd
import regex

from readlab.errors import unknown

_GRAPHEME = regex.compile(r"\X")


def word_length(words: pd.Series) -> pd.Series:
    """Length in graphemes, so that a letter with its accent or vowel sign counts once."""
    return words.map(lambda word: len(_GRAPHEME.findall(word)))


def word_frequency(words: pd.Series, language: str) -> pd.Series:
    """wordfreq's Zipf value: log10 of a word's count per billion words, and 0 if it is unlisted."""
    from wordfreq import available_languages, zipf_frequency

    if language not in available_languages():
        raise unknown("language in wordfreq", language, sorted(available_languages()))
    return words.map({word: zipf_frequency(word, language) for word in words.unique()})
