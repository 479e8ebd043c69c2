"""Where print has spaces, for rows that do not say: beside punctuation, and in each script."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd
import regex

from readlab.io.labels import first_rows, groups

_CLOSER = r"[\p{Terminal_Punctuation}\p{Pe}…%‰]"
_CLOSING = regex.compile(
    rf"{_CLOSER}(?:{_CLOSER}|\p{{Quotation_Mark}})*|['’](?:s|m|d|ll|re|ve)|n['’]t|''",
    regex.IGNORECASE,
)
_OPENING = regex.compile(r"[\p{Ps}¿¡]+|``")
_CURRENCY = regex.compile(r"\p{Currency_Symbol}")
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff60]"  # with their punctuation
)
_SPACED_LETTER = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")
_DOUBLE_QUOTES, _SINGLE_QUOTES = '"“”„«»', "'‘’‚‹›"
# The elided articles and pronouns of French, Italian and Catalan.
_ELIDED = regex.compile(
    r"\p{P}*(?:[cdjlmnst]|\w*qu|un|(?:a|da|de|ne|su|que)ll|quest)['’]", regex.IGNORECASE
)
# After a number, and in Indian scripts, a hyphen before a space usually serves as a dash.
_HYPHENATED = regex.compile(r".*[\p{Latin}\p{Cyrillic}\p{Greek}]\p{M}*[-‐‑]")
# After a hyphen that is left hanging, as in "pre- and post-war", comes a conjunction.
_CONJUNCTION = regex.compile(r"and|n?or|to|und|oder|bis|sowie|bzw\.|en|of|och|og|eller|ja|tai|ou")
# Only a sentence with such a row can have two rows with no space between them.
_MAY_JOIN = regex.compile(
    rf"^[^\p{{L}}\d]+$|^(?:{_CLOSING.pattern})$|[-‐‑'’]$|{_UNSPACED.pattern}", regex.IGNORECASE
)


def usual_spaces(rows: pd.Series, sentence: np.ndarray) -> np.ndarray:
    """Whether print has a space after each of the rows, which are in order.

    `sentence` numbers them from 0. A sentence's last row has the space that would follow it if
    the text went on.
    """
    spaces = np.ones(len(rows), bool)
    for start, words in _sentences_with(_MAY_JOIN, rows, sentence):
        between = np.array(_around_punctuation(words)) & _between_words(words)
        spaces[start : start + len(words)] = between
    return spaces


def with_spacing(words: pd.DataFrame, shown: np.ndarray | bool) -> pd.DataFrame:
    """The ordered `words` with `space_after`, if the stimuli are not spaced as usual.

    `shown` is 1 where the stimuli have a space after the row, 0 where they have none, and missing
    where they do not tell. In a script without spaces, a space just marks where a row ends.
    """
    sentence = groups(words, ["sentence_id"])
    usual = usual_spaces(words["word"], sentence)
    spaces = np.where(np.isnan(shown), usual, np.equal(shown, 1))
    for start, rows in _sentences_with(_UNSPACED, words["word"], sentence):
        if _is_unspaced(rows):
            spaces[start : start + len(rows)] &= usual[start : start + len(rows)]
    return words if (spaces == usual).all() else words.assign(space_after=spaces)


def _sentences_with(
    pattern: regex.Pattern[str], rows: pd.Series, sentence: np.ndarray
) -> Iterable[tuple[int, list[str]]]:
    """The start and the rows of each sentence in which a row has the pattern."""
    codes, distinct = pd.factorize(rows)
    words = np.array(distinct.tolist(), object)
    found = np.array([bool(pattern.search(word)) for word in words], bool)[codes]
    bounds = np.append(first_rows(sentence), len(rows))
    for number in np.unique(sentence[found]):
        yield bounds[number], words[codes[bounds[number] : bounds[number + 1]]].tolist()


def _is_unspaced(words: list[str]) -> bool:
    """Whether a sentence is in a script without spaces, and does not just quote a word of one."""
    return sum(bool(_UNSPACED.search(word)) for word in words) >= len(words) / 2


def _between_words(words: list[str]) -> list[bool]:
    unspaced = _is_unspaced(words)

    def has_space(left: str, right: str) -> bool:
        if unspaced:
            return bool(_SPACED_LETTER.match(left[-1]) and _SPACED_LETTER.match(right))
        if _UNSPACED.match(left[-1]) and _UNSPACED.match(right):
            return False
        if _HYPHENATED.fullmatch(left):
            return not right[0].isalnum() or bool(_CONJUNCTION.fullmatch(right.split()[0]))
        return not (_ELIDED.fullmatch(left) and right[0].isalpha())

    return [has_space(*pair) for pair in pairwise(words)] + [not unspaced]


def _around_punctuation(words: list[str]) -> list[bool]:
    closes = [bool(_CLOSING.fullmatch(word)) for word in words]
    opens = [bool(_OPENING.fullmatch(word)) for word in words]
    for marks in (_DOUBLE_QUOTES, _SINGLE_QUOTES):
        for index, opening in _lone_quotes(words, marks).items():
            opens[index], closes[index] = opening, not opening
    for index, word in enumerate(words[:-1]):
        if _CURRENCY.fullmatch(word) and words[index + 1][0].isdigit():
            opens[index] = True
    joined = [left or right for left, right in zip(opens[:-1], closes[1:], strict=True)]
    return [not join for join in joined] + [True]


def _lone_quotes(words: list[str], marks: str) -> dict[int, bool]:
    """Whether each quotation mark that stands alone opens. Its shape does not say: “ closes „."""
    found, inside = {}, False
    ends = [word.rstrip(".,;:!?)")[-1:] for word in words]
    last = max((index for index, end in enumerate(ends) if end and end in marks), default=0)
    for index, word in enumerate(words):
        if len(word) == 1 and word in marks:
            # A last mark with no partner is an apostrophe, or its quotation spans sentences.
            at_end = index + 1 == len(words) or _CLOSING.fullmatch(words[index + 1])
            stray = index == last > 0 and (word in "'’”»" or at_end)
            inside = found[index] = not inside and not stray
        elif ends[index] and ends[index] in marks:
            inside = False
        elif word[0] in marks and not _CLOSING.fullmatch(word):
            inside = True
    return found
