"""Split a displayed word into tokens as the treebank does, without looking at later words."""

from dataclasses import dataclass, field

import regex

from readlab.corpus.treebank.spelling import normal_form
from readlab.parser.model.affixes import Affixes

_MARK = r"[\p{P}\p{S}]"
_LEADING = regex.compile(rf"({_MARK})\1*")
_TRAILING = regex.compile(rf"(?r)\1*({_MARK})")
INNER_MARK = regex.compile(
    rf"(?<=[\p{{L}}\p{{M}}])({_MARK})\1*(?=\w)|(?<=\d)({_MARK})\2*(?=\p{{L}})"
)
ELISION = regex.compile(r"[\p{L}\p{M}]+'")
# Kinds of word whose full stop may be their own, and not the sentence's.
STOPPED = {
    "initial": regex.compile(r"\p{Lu}\."),
    "initials": regex.compile(r"(?:\p{L}\.-?)+\p{L}\."),
    "ordinal": regex.compile(r"\d\d?\."),
}
# Below this token F1 in percent, a model says that it splits words badly.
GOOD_F1 = 97
_ANY_MARK = regex.compile(_MARK)
_ADDRESS = regex.compile(r"\w@\w|://|^www\.")


@dataclass(frozen=True)
class Tokeniser:
    """`known` has the treebank's own tokens for words that the rules would split otherwise.

    The rules take off punctuation at either end, `clitics`, `elisions` and `affixes`, and split at
    `separators`. The kinds of word in `stopped` keep their full stop, and a run of one of the
    `repeated` marks is a token for each. Where there are `elisions`, a word is split after any
    apostrophe but those that have no tokens there. `contexts` has, for a known word that is often
    left whole, the log odds of that for each fact about the word before. `f1` is the token F1 on
    held-out sentences.
    """

    known: dict[str, list[str]]
    clitics: list[str]
    separators: list[str]
    stopped: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    elisions: dict[str, list[str]] = field(default_factory=dict)
    affixes: Affixes = field(default_factory=Affixes)
    contexts: dict[str, dict[str, float]] = field(default_factory=dict)
    f1: float | None = None

    @property
    def warning(self) -> str:
        """What users must be told if it splits its language badly, or else nothing."""
        if self.f1 is None or self.f1 >= GOOD_F1:
            return ""
        return (
            f"This model splits words into its treebank's tokens badly: token F1 is {self.f1:.1f}% "
            "on held-out sentences. Where a split is wrong, so are the predictors of that word and "
            "the next ones. To see the splits, write the parses to a .conllu file; to set them "
            "yourself, correct that file and parse it."
        )

    def is_ambiguous(self, word: str) -> bool:
        """Whether a word's tokens depend on the word before it, as those of French `des` do."""
        return word in self.contexts

    def context_of(self, previous: str) -> list[str]:
        """The facts about the word before an ambiguous one. A sentence's first word follows ""."""
        last = self.split(previous)[-1].lower() if previous else ""
        return ["", f"word {last}", f"end {last[-2:]}", f"tag {self.affixes.tags.get(last)}"]

    def split_region(self, text: str, previous: str = "") -> list[list[str]]:
        """The tokens of each word in `text`. A token that the treebank has with spaces is one."""
        words = [text] if normal_form(text) in self.known else text.split()
        return list(map(self.split, words, [previous, *words]))

    def split(self, word: str, previous: str | None = None) -> list[str]:
        """The tokens of a word, in their normal spelling. `previous` is the word before it."""
        before: list[str] = []
        after: list[str] = []
        if previous is not None and (odds := self.contexts.get(word)):
            whole = sum(odds.get(fact, 0) for fact in self.context_of(previous)) > 0
            return [normal_form(word)] if whole else list(self.known[normal_form(word)])
        word = normal_form(word)
        while word not in self.known and _ANY_MARK.search(word):
            clitic = next((c for c in self.clitics if word.lower().endswith(c)), "")
            if any(STOPPED[kind].fullmatch(word) for kind in self.stopped):
                return [*before, word, *reversed(after)]
            if elided := self._elided(word):
                before += elided
                word = word[word.index("'") + 1 :]
            elif (mark := _LEADING.match(word)) and mark[0] != word:
                before += mark[0] if mark[1] in self.repeated else [mark[0]]
                word = word[mark.end() :]
            elif (mark := _TRAILING.match(word)) and mark[0] != word:
                after += mark[0] if mark[1] in self.repeated else [mark[0]]
                word = word[: mark.start()]
            elif 0 < len(clitic) < len(word):
                after.append(word[-len(clitic) :])
                word = word[: -len(clitic)]
            else:
                break
        if word in self.known:
            return [*before, *self.known[word], *reversed(after)]
        prefixes, host, suffixes = self.affixes.split(word)
        return [*before, *prefixes, *self._split_inside(host), *suffixes, *reversed(after)]

    def _elided(self, word: str) -> list[str]:
        """The tokens of the word up to its first apostrophe, if it is split there."""
        if not (self.elisions and (start := ELISION.match(word))):
            return []
        tokens = self.elisions.get(start[0].lower())
        if tokens is None:  # Without a letter after it, the mark is more likely a closing quote.
            return [start[0]] if word[start.end() :][:1].isalpha() else []
        return [start[0]] if len(tokens) == 1 else cased_like(word, tokens)

    def _split_inside(self, word: str) -> list[str]:
        parts, start = [], 0
        for mark in () if _ADDRESS.search(word) else INNER_MARK.finditer(word):
            if mark[0][0] in self.separators:
                parts += [word[start : mark.start()], mark[0]]
                start = mark.end()
        return [*parts, word[start:]] if word else []


def cased_like(word: str, tokens: list[str]) -> list[str]:
    """The tokens, with a capital on the first if the word has one."""
    return [tokens[0].capitalize(), *tokens[1:]] if tokens and word[0].isupper() else tokens
