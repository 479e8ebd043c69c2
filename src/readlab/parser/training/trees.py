"""Operations on one sentence's heads, where `heads[i - 1]` is word i's head and 0 is ROOT."""

from collections.abc import Sequence


def projective(heads: Sequence[int]) -> list[int]:
    """The nearest tree that arc-eager transitions can build.

    Further roots go under the first. Then the shortest non-projective arc is lifted to its
    head's head until none is left (Nivre and Nilsson 2005); of equal arcs, the leftmost.
    """
    root = heads.index(0) + 1
    lifted = [head or (0 if word == root else root) for word, head in enumerate(heads, start=1)]
    while _has_crossing(lifted):
        arcs = sorted((abs(head - word), word) for word, head in enumerate(lifted, start=1))
        word = next(word for _, word in arcs if not _is_projective(lifted, word))
        lifted[word - 1] = lifted[lifted[word - 1] - 1]
    return lifted


def _has_crossing(heads: Sequence[int]) -> bool:
    spans = sorted((min(word, head), -max(word, head)) for word, head in enumerate(heads, start=1))
    open_ends: list[int] = []
    for begin, end in spans:
        while open_ends and open_ends[-1] <= begin:
            open_ends.pop()
        if open_ends and -end > open_ends[-1]:
            return True
        open_ends.append(-end)
    return False


def _is_projective(heads: Sequence[int], word: int) -> bool:
    """Whether the word's head dominates every word between the two."""
    head = heads[word - 1]
    for ancestor in range(min(word, head) + 1, max(word, head)):
        while ancestor not in (0, head):
            ancestor = heads[ancestor - 1]
        if ancestor != head:
            return False
    return True
