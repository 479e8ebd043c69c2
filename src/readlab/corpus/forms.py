"""The spelling under which a word is looked up, in counts and in norms."""

import unicodedata
from collections.abc import Callable, Iterable

import regex

_OUTER_PUNCTUATION = regex.compile(r"^\p{P}+|\p{P}+$")
# Typographic apostrophes and hyphens become plain ones, and what cannot be seen is dropped.
_TYPED = str.maketrans("’‘ʼ´‐‑", "''''--", "\u00ad\u200b\u2060\ufeff")
_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")


def as_typed(word: str) -> str:
    """The word in composed Unicode, with the apostrophes and hyphens of a keyboard."""
    return unicodedata.normalize("NFC", word).translate(_TYPED)


def bare(word: str) -> str:
    """`as_typed`, without outer punctuation. It is empty for punctuation that stands alone."""
    return _OUTER_PUNCTUATION.sub("", as_typed(word))


def caseless(vocabulary: Iterable[str], language: str | None = None) -> Callable[[str], str]:
    """A function that gives a word `bare` and in small letters.

    In Turkish and Azerbaijani, I is the capital of ı. With no `language`, the letter ı in one
    in twenty words of the `vocabulary` shows those.
    """
    if language:
        turkic = language in ("tr", "az")
    else:
        dotless = ["ı" in word for word in set(vocabulary)]
        turkic = sum(dotless) > len(dotless) / 20
    capitals = _TURKIC_CAPITALS if turkic else {ord("İ"): ord("i")}
    return lambda word: unicodedata.normalize("NFC", bare(word).translate(capitals).casefold())
