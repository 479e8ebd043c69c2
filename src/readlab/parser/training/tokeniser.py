"""Learn a tokeniser from a treebank."""

from collections import Counter, defaultdict
from itertools import groupby

from readlab.corpus.treebank import Treebank
from readlab.corpus.treebank.spelling import is_punctuation, normal_form
from readlab.parser.model.tokeniser import INNER_MARK, Tokeniser

_FREQUENT_CLITIC = 5


def train_tokeniser(treebank: Treebank) -> Tokeniser:
    """Learn from how a treebank without NULL tokens splits its displayed words."""
    seen: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for sentence in treebank:
        for index, tokens in groupby(sentence.tokens, lambda token: token.word):
            seen[sentence.words[index], tuple(token.form for token in tokens)] += 1
    splits: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    alone: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    clitics: Counter[str] = Counter()
    for (word, forms), count in seen.items():
        forms = tuple(map(normal_form, forms))
        splits[normal_form(word)][forms] += count
        for form in forms:
            if is_punctuation(form):
                alone[form[0]] += count * (len(forms) == 1 or form not in (forms[0], forms[-1]))
            for mark in INNER_MARK.finditer(form):
                inside[mark[0][0]] += count
        if len(forms) > 1 and "'" in forms[-1] and not is_punctuation(forms[-1]):
            clitics[forms[-1].lower()] += count
    rules = Tokeniser(
        {},
        sorted((c for c, n in clitics.items() if n >= _FREQUENT_CLITIC), key=lambda c: -len(c)),
        # Full stops and apostrophes between letters belong to abbreviations and names.
        sorted(mark for mark in alone if alone[mark] > inside[mark] and mark not in ".'"),
    )
    commonest = {word: list(counts.most_common(1)[0][0]) for word, counts in splits.items()}
    known = {word: forms for word, forms in commonest.items() if rules.split(word) != forms}
    return Tokeniser(known, rules.clitics, rules.separators)
