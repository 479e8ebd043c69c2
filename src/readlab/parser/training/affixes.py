"""Learn which letters at either end of a word are tokens of their own."""

from collections import Counter
from collections.abc import Iterator
from os.path import commonprefix

from readlab.parser.model.affixes import LONGEST_AFFIX, PREFIX, SUFFIX, Affixes, Cut
from readlab.parser.training.maxent import fit_facts

# An affix must come off this many different stems (one fewer if it has a hyphen or an apostrophe),
# and off this share of the words that have it.
_FEWEST_HOSTS = 3
_LEAST_SHARE = 0.02


def train_affixes(
    splits: dict[str, tuple[str, ...]], tags: dict[str, str], counts: Counter[str]
) -> Affixes:
    """Learn from words' usual `splits`, and from the `tags` of tokens in lower case.

    `counts` says in how many different words each token was seen.
    """
    lessons = [lesson for word, tokens in splits.items() for lesson in _lessons(word, tokens)]
    stems = {(cut[:3], cut.stem.lower()) for *_, cut in lessons if cut}
    hosts = Counter(cut for cut, _ in sorted(stems))
    frequent = Affixes(
        [
            _rule(cut)
            for cut, count in hosts.items()
            if count + (not cut[1].isalpha()) >= _FEWEST_HOSTS
        ]
    )
    if not frequent.rules:
        return frequent
    tried = Counter(cut[:3] for _, word, side, _ in lessons for cut in frequent.cuts(word, side))
    kept = [cut for cut, count in tried.items() if hosts[cut] >= _LEAST_SHARE * count]
    affixes = Affixes(sorted(map(_rule, kept)))
    examples, answers = [], []
    for whole, word, side, right in lessons:
        own = {token.lower() for token in splits[whole]}

        # A new word's parts are known only from other words, so the same must hold in training.
        def tag_of(token: str, own: set[str] = own) -> str:
            return tags[token] if counts[token] > (token in own) else ""

        for cut in affixes.cuts(word, side):
            examples.append(cut.features(word, tag_of))
            answers.append(cut == right)
    return Affixes(affixes.rules, fit_facts(examples, answers)) if examples else Affixes()


def _rule(cut: tuple[str, str, tuple[str, ...]]) -> list[str]:
    return [cut[0], cut[1], *cut[2]]


def _lessons(word: str, tokens: tuple[str, ...]) -> Iterator[tuple[str, str, str, Cut | None]]:
    """For each side: the word, what is left of it by then, the side, and its right cut if any."""
    if len(tokens) == 1:
        yield from ((word, word, side, None) for side in (PREFIX, SUFFIX))
        return
    # The host is the token of which the word shows most. Of equals, it is the first.
    shown, start, place = max(
        (len(commonprefix([word[start:], token])), -start, -place)  # noqa: RUF071
        for place, token in enumerate(tokens)
        for start in (range(1, LONGEST_AFFIX + 1) if place else [0])
    )
    host, lower = tokens[-place], tuple(map(str.lower, tokens))
    before, after = lower[:-place], lower[1 - place :]
    prefix, rest = word[:-start].lower(), word[-start:]
    if not shown:
        return
    yield word, word, PREFIX, Cut(PREFIX, prefix, before, rest) if before else None
    suffix = Cut(SUFFIX, rest[shown:].lower(), (host[shown:].lower(), *after), rest[:shown])
    yield word, rest, SUFFIX, suffix if after else None
