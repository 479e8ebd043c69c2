"""Learn a tokeniser from a treebank, without learning the treebank's typos."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import regex

from readlab.corpus.treebank import Treebank
from readlab.corpus.treebank.spelling import is_punctuation, normal_form
from readlab.parser.model.affixes import PREFIX, SUFFIX, Affixes
from readlab.parser.model.tokeniser import ELISION, INNER_MARK, STOPPED, Tokeniser, cased_like
from readlab.parser.token_scores import tokenise_treebank
from readlab.parser.training.affixes import train_affixes
from readlab.parser.training.maxent import fit_facts

Split = tuple[str, ...]

_FEWEST_TO_TEST = 50
_AMBIGUOUS = 8
_FREQUENT_CLITIC = 5
_FREQUENT_CONTRACTION = 3
# At its edges a token may keep an apostrophe, or an abbreviation's full stop, but no other mark.
_CLEAN_EDGES = regex.compile(r"'?\w(?:.*\w)?['.]?")
_LETTERED = regex.compile(r"\p{L}(?:\D*[\p{L}\p{M}])?")
_LETTERS_APART = regex.compile(r"\w\t\w")


def train_tokeniser(treebank: Treebank) -> Tokeniser:
    """Learn from how a treebank without NULL tokens splits its displayed words, and test that."""
    tokeniser = _learn(treebank)
    if not treebank.shows_text() or len(treebank) < _FEWEST_TO_TEST:
        return tokeniser
    # Runs of sentences are held out, as a document's own names would help with its other sentences.
    held_out = [s.id for number, s in enumerate(treebank) if number * 50 // len(treebank) % 10 == 9]
    tested = tokenise_treebank(_learn(treebank.without(held_out)), treebank.only(held_out))
    return replace(tokeniser, f1=round(tested.f1, 2))


def _learn(treebank: Treebank) -> Tokeniser:
    seen: Counter[tuple[str, Split]] = Counter()
    shown = Counter((word, forms) for word, forms, _ in _displayed(treebank))
    for (word, forms), count in shown.items():
        seen[_core(normal_form(word), tuple(map(normal_form, forms)))] += count
    spellings = [[token.form for token in sentence.tokens] for sentence in treebank]
    normal = {form: normal_form(form) for form in {form for own in spellings for form in own}}
    sentences = [[normal[form] for form in own] for own in spellings]
    uses: Counter[Split] = Counter((form,) for forms in sentences for form in forms)
    uses.update(pair for forms in sentences for pair in pairwise(forms))

    rules, known = _rules(seen), {}
    if elisions := _elisions(seen):
        rules = replace(rules, elisions=elisions)
        seen = _without_elisions(seen, rules)
    for (word, forms), count in reversed(seen.most_common()):
        ruled = tuple(form for part in rules.split_region(word) for form in part)
        keeps_a_clitic = len(forms) == 1 and ruled[-1].lower() in rules.clitics
        if not keeps_a_clitic and _is_exception(word, forms, count, ruled, uses):
            known[word] = list(forms)
    tokeniser = replace(rules, known=known)
    if not treebank.shows_text():
        return tokeniser
    tokeniser = _with_marks(tokeniser, shown)
    known = tokeniser.known
    usual = {word: forms for (word, forms), _ in reversed(seen.most_common())}
    for word, tokens in list(known.items()):
        if len(tokens) > 1 and word.islower() and word.capitalize() not in usual:
            known[word.capitalize()] = cased_like(word.capitalize(), tokens)
    tagged = Counter((normal[t.form].lower(), t.cpos) for s in treebank for t in s.tokens)
    tags = {form: tag for (form, tag), _ in reversed(tagged.most_common())}
    tokeniser = _with_contexts(_with_affixes(tokeniser, usual, tags), seen, treebank)
    needs_tags = tokeniser.affixes.rules or tokeniser.contexts
    return tokeniser if needs_tags else replace(tokeniser, affixes=Affixes())


def _with_marks(tokeniser: Tokeniser, shown: Counter[tuple[str, Split]]) -> Tokeniser:
    """Add which kinds of word usually keep their full stop, and which runs of marks are split."""
    known, stopped = dict(tokeniser.known), []
    for kind, pattern in STOPPED.items():
        own = Counter({pair: count for pair, count in shown.items() if pattern.fullmatch(pair[0])})
        if 2 * sum(count for (_, forms), count in own.items() if len(forms) == 1) > own.total():
            stopped.append(kind)
            known |= {word: list(forms) for (word, forms), _ in reversed(own.most_common())}
    votes: Counter[str] = Counter()
    for (word, forms), count in shown.items():
        if word[-2:] == 2 * word[-1] and is_punctuation(word[-1]):
            votes[word[-1]] += count if len(forms[-1]) == 1 else -count
    return replace(tokeniser, known=known, stopped=stopped, repeated=sorted(+votes))


def _elisions(seen: Counter[tuple[str, Split]]) -> dict[str, list[str]]:
    """The usual tokens of each beginning that ends in an apostrophe, if most of those come off."""
    votes: Counter[tuple[str, Split]] = Counter()
    for word, forms in seen:
        if (start := ELISION.match(word)) and start[0] != word:
            end = next((n for n, form in enumerate(forms[:-1], start=1) if form.endswith("'")), 0)
            votes[start[0].lower(), tuple(form.lower() for form in forms[:end])] += 1
    if 2 * sum(count for (_, forms), count in votes.items() if forms) <= votes.total():
        return {}
    return {start: list(forms) for (start, forms), _ in reversed(votes.most_common())}


def _without_elisions(
    seen: Counter[tuple[str, Split]], rules: Tokeniser
) -> Counter[tuple[str, Split]]:
    """The words without their elided beginnings, so that `l'ex-mari` teaches about `ex-mari`."""
    rest: Counter[tuple[str, Split]] = Counter()
    for (word, forms), count in seen.items():
        start = ELISION.match(word)
        size = len(rules.elisions.get(start[0].lower(), ())) if start else 0
        if start and 0 < size < len(forms) and forms[size - 1].endswith("'") and start[0] != word:
            word, forms = _core(word[start.end() :], forms[size:])
        rest[word, forms] += count
    return rest


def _with_affixes(tokeniser: Tokeniser, usual: dict[str, Split], tags: dict[str, str]) -> Tokeniser:
    """Add affixes, and remember the usual split of each word on which they go wrong."""
    rules = replace(tokeniser, known={})
    unmarked = {
        word: forms
        for word, forms in usual.items()
        if not any(map(is_punctuation, forms)) and _LETTERED.fullmatch(word)
        if len(forms) == 1 or rules.split(word) != list(forms)
    }
    counts = Counter(form for forms in usual.values() for form in set(map(str.lower, forms)))
    affixes = replace(train_affixes(unmarked, tags, counts), tags=tags)
    known = dict(tokeniser.known)
    for word, forms in unmarked.items() if affixes.rules else ():
        before, host, after = affixes.split(word)
        could_split = any(any(affixes.cuts(word, side)) for side in (PREFIX, SUFFIX))
        if could_split and (*before, host, *after) != forms:
            known[word] = list(forms)
    return replace(tokeniser, known=known, affixes=affixes)


def _with_contexts(
    tokeniser: Tokeniser, seen: Counter[tuple[str, Split]], treebank: Treebank
) -> Tokeniser:
    """Learn from the word before when to split a word that is often split and often not."""
    known = dict(tokeniser.known)
    lessons: dict[str, list[tuple[list[str], bool]]] = {}
    for (word, forms), count in reversed(seen.most_common()):
        whole = seen[word, (word,)]
        if len(forms) > 1 and word.isalpha() and min(count, whole) >= _AMBIGUOUS:
            lessons[word] = []
            known[word] = list(forms)
    for word, forms, previous in _displayed(treebank) if lessons else ():
        if word in lessons:
            lessons[word].append((tokeniser.context_of(previous), len(forms) == 1))
    contexts = {
        word: fit_facts([facts for facts, _ in own], [whole for _, whole in own])
        for word, own in lessons.items()
    }
    return replace(tokeniser, known=known, contexts=contexts)


def _displayed(treebank: Treebank) -> Iterator[tuple[str, Split, str]]:
    """Each word that has no typo, with its tokens and the word before it."""
    for sentence in treebank:
        for index, group in groupby(sentence.tokens, lambda token: token.word):
            tokens = list(group)
            if not any("Typo=Yes" in token.feats for token in tokens):
                previous = sentence.words[index - 1].split()[-1] if index else ""
                yield sentence.words[index], tuple(token.form for token in tokens), previous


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
