"""Count a treebank's words into a lexicon."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix

import pandas as pd

from readlab.corpus.treebank.spelling import normal_form
from readlab.parser.model.lexicon import Lexicon, lemma_contexts, lemma_rule
from readlab.parser.model.tokens import (
    MISSING,
    mapped,
    sentence_bounds,
    sentence_numbers,
)

# Rarer words count as unknown, so that training meets unknown words as new text does.
_FREQUENT = 4


def build_lexicon(tokens: pd.DataFrame, verbs: Iterable[str], objects: Iterable[str]) -> Lexicon:
    """Count a treebank's tokens. `verbs` are main verbs' tags, `objects` their objects' labels."""
    table = tokens.assign(
        form=mapped(tokens["form"], normal_form), lemma=mapped(tokens["lemma"], normal_form)
    )
    is_verb = table["pos"].isin(verbs) | table["cpos"].isin(verbs)
    verb_shares = is_verb.groupby(table["pos"]).mean()

    bounds = sentence_bounds(table)
    head_rows = bounds[sentence_numbers(bounds)] + table["gold_head"] - 1
    has_object = table.index.isin(head_rows[table["gold_label"].isin(objects)])
    uses = pd.Series(has_object)[is_verb].groupby(table["lemma"]).agg(["mean", "size"])
    quarters = (4 * uses["mean"][uses["size"] >= _FREQUENT]).astype(int).clip(upper=3)
    return Lexicon(
        _usual_tags(table),
        _lemma_rules(table),
        verb_shares.index[verb_shares > 0.5].tolist(),
        {str(lemma): str(quarter) for lemma, quarter in quarters.items()},
    )


def _usual_tags(table: pd.DataFrame) -> dict[str, str]:
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for form, tag in zip(table["form"].tolist(), table["pos"].tolist(), strict=True):
        tags[form.lower()][tag] += 1
    return {
        form: " ".join(tag for tag, n in counts.most_common() if 10 * n >= counts.total())
        for form, counts in tags.items()
        if counts.total() >= _FREQUENT
    }


def _lemma_rules(table: pd.DataFrame) -> dict[str, str]:
    """Each form's commonest edit, and each ending's. Those that a shorter ending implies go."""
    columns = (table[name].tolist() for name in ("form", "pos", "lemma"))
    commonest = {
        (form, tag): lemma
        for (form, tag, lemma), _ in reversed(Counter(zip(*columns, strict=True)).most_common())
    }
    votes: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for (form, tag), lemma in commonest.items():
        case, stem = ("lower", form.lower()) if lemma == lemma.lower() else ("keep", form)
        shared = len(commonprefix([stem, lemma]))  # noqa: RUF071
        contexts = lemma_contexts(form, tag)
        for start in range(len(contexts)):
            # An ending's rule must not cut more than the ending.
            if start == 0 or len(stem) - shared < len(contexts) - start:
                rule = f"{case} {len(stem) - shared} {lemma[shared:]}"
                votes[tuple(contexts[start:])][rule if lemma != MISSING else "lower 0 "] += 1
    rules: dict[str, str] = {}
    for chain in sorted(votes, key=len):
        rule = votes[chain].most_common(1)[0][0]
        if rule != lemma_rule(rules, list(chain[1:])):
            rules[chain[0]] = rule
    return rules
