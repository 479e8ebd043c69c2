"""Compare a tokeniser's tokens with a treebank's, as the CoNLL 2018 shared task compared words."""

from difflib import SequenceMatcher
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from readlab.corpus.treebank import Treebank
from readlab.corpus.treebank.spelling import normal_form
from readlab.parser.model.tokeniser import Tokeniser


class Tokenised(NamedTuple):
    """A treebank's text as a tokeniser splits it.

    For each token: its form, its sentence's number, and its number among the treebank's tokens, or
    -1 if it is none of them. `f1` is in percent.
    """

    forms: list[str]
    sentences: np.ndarray
    matches: np.ndarray
    f1: float


def tokenise_treebank(tokeniser: Tokeniser, treebank: Treebank) -> Tokenised:
    """Split the text of a treebank without NULL tokens, and match the tokens within each word."""
    split, forms, sentences, matches, seen = cache(tokeniser.split), [], [], [], 0
    for number, sentence in enumerate(treebank):
        previous = ""
        for index, tokens in groupby(sentence.tokens, lambda token: token.word):
            ours: list[str] = []
            for word in sentence.words[index].split():
                ours += split(word, previous if tokeniser.is_ambiguous(word) else "")
                previous = word
            theirs = [normal_form(token.form).lower() for token in tokens]
            places = _places([form.lower() for form in ours], theirs)
            matches += [-1 if place < 0 else seen + place for place in places]
            forms += ours
            sentences += [number] * len(ours)
            seen += len(theirs)
    f1 = 200 * sum(match >= 0 for match in matches) / (len(forms) + seen)
    return Tokenised(forms, np.array(sentences), np.array(matches), f1)


def _places(ours: list[str], theirs: list[str]) -> list[int]:
    if ours == theirs:
        return list(range(len(ours)))
    places = [-1] * len(ours)
    for own, other, size in SequenceMatcher(None, ours, theirs).get_matching_blocks():
        places[own : own + size] = range(other, other + size)
    return places
