"""The words that a generative parser knows, the classes of those it does not, and their tags."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from readlab.corpus.treebank.spelling import normal_form
from readlab.parser.model.compiled.predicting import MOST_TAGS
from readlab.parser.model.tokens import flagged, text_column

LONGEST_ENDING = 3
# A class's name begins with a tab, which no word has. Then comes the kind of its first character:
# a letter that has a capital, another letter, a digit or anything else.
UNKNOWN = "\t"
KINDS = [UNKNOWN + kind for kind in "ax9."]


def spelling(form: str) -> str:
    """A form as the vocabulary has it. The dot that Turkish İ leaves in lower case is dropped."""
    return normal_form(form).lower().replace("i\u0307", "i")


def has_case(word: str) -> bool:
    """Whether a word in lower case, or the words of a class, can begin with a capital."""
    return word.startswith(KINDS[0]) or word[:1] != word[:1].upper()


def classes_of(word: str) -> list[str]:
    """The classes that an unknown word could have, from the longest ending to its kind alone."""
    kind = KINDS[0 if has_case(word) else 1 if word[:1].isalpha() else 3 - word[:1].isdigit()]
    if not word.isalpha() and any(map(str.isdigit, word)):
        return [kind + "9" * (1 if word.isdigit() else 2), kind]
    marked = kind + ("-" if "-" in word else " ")
    sizes = range(min(LONGEST_ENDING, len(word) - 2), -1, -1)
    return [*(marked + word[len(word) - size :] for size in sizes), kind]


def class_of(word: str, classes: Container[str]) -> str:
    """An unknown word's most specific class among `classes`, which hold all the KINDS."""
    return next(name for name in classes_of(word) if name in classes)


@dataclass(frozen=True)
class Vocabulary:
    """Symbols, which are words and classes, each with an entry for each tag that it can have.

    Symbol i has the entries from `starts[i]` to `starts[i + 1]`, the likeliest first, and stands
    for `sizes[i]` words. The first symbol is the sentence's end. `values` lists the values of each
    annotation column, and `codes` has each entry's number in each of those lists.
    """

    symbols: list[str]
    starts: np.ndarray
    sizes: np.ndarray
    values: dict[str, list[str]]
    codes: np.ndarray

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def numbers(self, forms: pd.Series) -> np.ndarray:
        """The number of each form's symbol."""
        codes, distinct = pd.factorize(forms)
        known, words = self._numbers, map(spelling, distinct.tolist())
        return np.array([known.get(word) or known[class_of(word, known)] for word in words])[codes]

    def look_up(self, forms: pd.Series) -> np.ndarray:
        """For each form: its first entry, the one after its last, and 1 if it has a capital."""
        numbers = self.numbers(forms)
        capitals = flagged(forms, lambda form: normal_form(form)[:1].istitle())
        return np.column_stack([self.starts[numbers], self.starts[numbers + 1], capitals])

    def annotation(self, entries: np.ndarray) -> pd.DataFrame:
        """The tags, lemmas and attributes of these entries."""
        columns = zip(self.values.items(), self.codes[entries].T, strict=True)
        return pd.DataFrame({name: text_column(values, own) for (name, values), own in columns})

    def check(self) -> None:
        """Raise ValueError unless compiled code can index by these entries safely."""
        tags = np.diff(self.starts)
        whole = self.starts[0] == 0 and self.starts[-1] == len(self.codes)
        if not (
            whole and len(tags) == len(self.symbols) and 0 < min(tags) <= max(tags) <= MOST_TAGS
        ):
            raise ValueError("the entries do not fit their symbols")
