"""Split a displayed word into tokens as the treebank does, by the word's own spelling alone."""

from dataclasses import dataclass

import regex

from readlab.corpus.treebank.spelling import normal_form

_MARK = r"[\p{P}\p{S}]"
_LEADING = regex.compile(rf"({_MARK})\1*")
_TRAILING = regex.compile(rf"(?r)\1*({_MARK})")
INNER_MARK = regex.compile(
    rf"(?<=[\p{{L}}\p{{M}}])({_MARK})\1*(?=\w)|(?<=\d)({_MARK})\2*(?=\p{{L}})"
)
_ANY_MARK = regex.compile(_MARK)
_ADDRESS = regex.compile(r"\w@\w|://|^www\.")


@dataclass(frozen=True)
class Tokeniser:
    """`known` has the treebank's own tokens for words that the rules would split otherwise.

    The rules take off punctuation at either end, then `clitics`, and split at `separators`.
    """

    known: dict[str, list[str]]
    clitics: list[str]
    separators: list[str]

    def split_region(self, text: str) -> list[list[str]]:
        """The tokens of each word in `text`. A token that the treebank has with spaces is one."""
        words = [text] if normal_form(text) in self.known else text.split()
        return [self.split(word) for word in words]

    def split(self, word: str) -> list[str]:
        """The tokens of a word, in their normal spelling."""
        before: list[str] = []
        after: list[str] = []
        word = normal_form(word)
        while word not in self.known and _ANY_MARK.search(word):
            clitic = next((c for c in self.clitics if word.lower().endswith(c)), "")
            if (mark := _LEADING.match(word)) and mark[0] != word:
                before.append(mark[0])
                word = word[mark.end() :]
            elif (mark := _TRAILING.match(word)) and mark[0] != word:
                after.append(mark[0])
                word = word[: mark.start()]
            elif 0 < len(clitic) < len(word):
                after.append(word[-len(clitic) :])
                word = word[: -len(clitic)]
            else:
                return [*before, *self._split_inside(word), *reversed(after)]
        return [*before, *self.known.get(word, [word]), *reversed(after)]

    def _split_inside(self, word: str) -> list[str]:
        parts, start = [], 0
        for mark in () if _ADDRESS.search(word) else INNER_MARK.finditer(word):
            if mark[0][0] in self.separators:
                parts += [word[start : mark.start()], mark[0]]
                start = mark.end()
        return [*parts, word[start:]]
