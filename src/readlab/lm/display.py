"""Where a reader saw spaces, for tables that give punctuation rows of its own."""

from itertools import pairwise

import regex

_CLOSER = r"[\p{Terminal_Punctuation}\p{Pe}…%‰]"
_CLOSING = regex.compile(
    rf"{_CLOSER}(?:{_CLOSER}|\p{{Quotation_Mark}})*|['’](?:s|m|d|ll|re|ve)|n['’]t|''",
    regex.IGNORECASE,
)
_OPENING = regex.compile(r"[\p{Ps}¿¡]+|``")
_CURRENCY = regex.compile(r"\p{Currency_Symbol}")
_UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff60]"  # with their punctuation
)
_RUNS_ON = regex.compile(rf"{_UNSPACED}(?:{_UNSPACED}|\d)|\d{_UNSPACED}")
_DOUBLE_QUOTES, _SINGLE_QUOTES = '"“”„«»', "'‘’‚‹›"


def spaces_after(sentences: list[list[str]]) -> list[bool]:
    """For each word of a text, whether a space follows it, or would if the text went on."""
    words = [word for sentence in sentences for word in sentence]
    spaces = [space for sentence in sentences for space in _around_punctuation(sentence)]
    edges = [left[-1] + right[0] for left, right in pairwise(words)]
    edges.append(words[-1][-1] * 2)
    return [space and not _RUNS_ON.match(edge) for space, edge in zip(spaces, edges, strict=True)]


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
