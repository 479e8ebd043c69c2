"""Learn a tokeniser from a treebank, without learning the treebank's typos."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from readlab.corpus.treebank import Treebank
from readlab.corpus.treebank.spelling import is_punctuation, normal_form
from readlab.parser.model.tokeniser import INNER_MARK, Tokeniser

Split = tuple[str, ...]

_FREQUENT_CLITIC = 5
_FREQUENT_CONTRACTION = 3
# At its edges a token may keep an apostrophe, or an abbreviation's full stop, but no other mark.
_CLEAN_EDGES = regex.compile(r"'?\w(?:.*\w)?['.]?")
_LETTERS_APART = regex.compile(r"\w\t\w")


def train_tokeniser(treebank: Treebank) -> Tokeniser:
    """Learn from how a treebank without NULL tokens splits its displayed words."""
    seen: Counter[tuple[str, Split]] = Counter()
    for (word, forms), count in Counter(_displayed(treebank)).items():
        seen[_core(normal_form(word), tuple(map(normal_form, forms)))] += count
    spellings = [[token.form for token in sentence.tokens] for sentence in treebank]
    normal = {form: normal_form(form) for form in {form for own in spellings for form in own}}
    sentences = [[normal[form] for form in own] for own in spellings]
    uses: Counter[Split] = Counter((form,) for forms in sentences for form in forms)
    uses.update(pair for forms in sentences for pair in pairwise(forms))

    rules, known = _rules(seen), {}
    for (word, forms), count in reversed(seen.most_common()):
        ruled = tuple(form for part in rules.split_region(word) for form in part)
        keeps_a_clitic = len(forms) == 1 and ruled[-1].lower() in rules.clitics
        if not keeps_a_clitic and _is_exception(word, forms, count, ruled, uses):
            known[word] = list(forms)
    return Tokeniser(known, rules.clitics, rules.separators)


def _displayed(treebank: Treebank) -> Iterator[tuple[str, Split]]:
    for sentence in treebank:
        for index, group in groupby(sentence.tokens, lambda token: token.word):
            tokens = list(group)
            if not any("Typo=Yes" in token.feats for token in tokens):
                yield sentence.words[index], tuple(token.form for token in tokens)


def _core(word: str, forms: Split) -> tuple[str, Split]:
    """The word and its tokens without the punctuation around them."""
    while len(forms) > 1 and is_punctuation(forms[-1]) and word.endswith(forms[-1]):
        word, forms = word.removesuffix(forms[-1]), forms[:-1]
    while len(forms) > 1 and is_punctuation(forms[0]) and word.startswith(forms[0]):
        word, forms = word.removeprefix(forms[0]), forms[1:]
    return word, forms


def _rules(seen: Counter[tuple[str, Split]]) -> Tokeniser:
    alone: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    clitics: Counter[str] = Counter()
    for (_, forms), count in seen.items():
        for form in forms:
            alone[form[0]] += count * is_punctuation(form)
            for mark in INNER_MARK.finditer(form):
                inside[mark[0][0]] += count
        if len(forms) > 1 and "'" in forms[-1]:
            clitics[forms[-1].lower()] += count
    return Tokeniser(
        {},
        sorted((c for c, n in clitics.items() if n >= _FREQUENT_CLITIC), key=lambda c: -len(c)),
        # Full stops and apostrophes between letters belong to abbreviations and names.
        sorted(mark for mark in alone if alone[mark] > inside[mark] and mark not in ".'"),
    )


def _is_exception(word: str, forms: Split, count: int, ruled: Split, uses: Counter[Split]) -> bool:
    """Whether `count` sightings of a split outweigh the rules' own. One may be a slip."""
    if forms == ruled or not all(is_punctuation(f) or _CLEAN_EDGES.fullmatch(f) for f in forms):
        return False
    against = min((uses[pair] for pair in pairwise(ruled)), default=uses[ruled])
    if "".join(forms) == word and _LETTERS_APART.search("\t".join(forms)):
        return count >= _FREQUENT_CONTRACTION * max(against, 1)
    joins_a_known_word = len(forms) < len(ruled) and uses[max(ruled, key=len),] > 0
    return count > max(against, joins_a_known_word)
