"""Split off what a word's spelling does not mark: Hebrew's article, or Spanish's pronouns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

PREFIX, SUFFIX = "<", ">"
LONGEST_AFFIX = 9
_SHORTEST_STEM = 2


class Cut(NamedTuple):
    """A way to take the letters `affix` off one `side` of a word, which leaves `stem`.

    `tokens` are what the affix stands for. The first of a suffix's tokens is added to the stem,
    so that "éndose" can stand for "endo" and "se".
    """

    side: str
    affix: str
    tokens: tuple[str, ...]
    stem: str

    @property
    def host(self) -> str:
        return self.stem + self.tokens[0] if self.side == SUFFIX else self.stem

    def features(self, word: str, tag_of: Callable[[str], str]) -> list[str]:
        """The evidence for this cut. `tag_of` gives a token's usual tag, or "" for a new one."""
        # Both sides read the stem from the cut outward.
        stem = self.stem.lower()[:: 1 if self.side == PREFIX else -1]
        host, whole = tag_of(self.host.lower()), tag_of(word.lower())
        general = ["", f"host {host}", f"known {bool(host)} {bool(whole)}"]
        general += [f"length {min(len(stem), 6)}", f"capital {word[0].isupper()}"]
        near = [f"near {stem[:size]}" for size in (1, 2, 3)]
        far = [f"far {stem[-size:]}" for size in (1, 2)]
        own = " ".join([self.side, self.affix, *self.tokens])
        shared = [f"{self.side}\t{fact}" for fact in [*general, *near[:2]]]
        return shared + [f"{own}\t{fact}" for fact in [*general, *near, *far]]


@dataclass(frozen=True)
class Affixes:
    """A logistic regression on whether a cut is right, and the treebank's `tags` of its tokens.

    Each of `rules` is a side, an affix, and then its tokens.
    """

    rules: list[list[str]] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _tokens(self) -> dict[tuple[str, str], list[tuple[str, ...]]]:
        index: dict[tuple[str, str], list[tuple[str, ...]]] = {}
        for side, affix, *tokens in self.rules:
            index.setdefault((side, affix), []).append(tuple(tokens))
        return index

    def cuts(self, word: str, side: str) -> Iterator[Cut]:
        """Every cut on one side that the rules allow."""
        for size in range(1, min(LONGEST_AFFIX, len(word) - _SHORTEST_STEM) + 1):
            affix, stem = (
                (word[:size], word[size:]) if side == PREFIX else (word[-size:], word[:-size])
            )
            for tokens in self._tokens.get((side, affix.lower()), ()):
                yield Cut(side, affix.lower(), tokens, stem)

    def split(self, word: str) -> tuple[list[str], str, list[str]]:
        """The tokens before a word's host, the host, and the tokens after it."""
        before, after = [], []
        if self.rules and (cut := self._likeliest(word, PREFIX)):
            before, word = list(cut.tokens), cut.host
        if self.rules and (cut := self._likeliest(word, SUFFIX)):
            word, after = cut.host, list(cut.tokens[1:])
        return before, word, after

    def _likeliest(self, word: str, side: str) -> Cut | None:
        best, most = None, 0.0
        for cut in self.cuts(word, side):
            facts = cut.features(word, lambda token: self.tags.get(token, ""))
            if (odds := sum(self.weights.get(fact, 0) for fact in facts)) > most:
                best, most = cut, odds
        return best
