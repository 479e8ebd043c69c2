"""What a treebank says about words out of context: usual tags, lemmas and transitivity."""

from dataclasses import dataclass

import pandas as pd

from readlab.corpus.treebank.spelling import normal_form
from readlab.parser.model.tokens import MISSING, text_column

_LONGEST_ENDING = 4


@dataclass(frozen=True)
class Lexicon:
    """`lemma_rules` maps a tag and an ending (or `^` and a whole form) to an edit of the form."""

    usual_tags: dict[str, str]
    lemma_rules: dict[str, str]
    verbs: list[str]
    transitivity: dict[str, str]

    def tags_of(self, form: str) -> str:
        """The tags that a normalised form has at least a tenth of the time, commonest first."""
        return self.usual_tags.get(form.lower(), MISSING)

    def is_verb(self, tag: str) -> bool:
        """Whether `tag` is a main verb's."""
        return tag in self.verbs

    def transitivity_of(self, lemma: str) -> str:
        """In which quarter a verb's share of uses with an object lies, from 0 to 3."""
        return self.transitivity.get(normal_form(lemma), MISSING)

    def lemmas(self, forms: pd.Series, tags: pd.Series) -> pd.Series:
        """Each token's lemma, by the rule for its form or else for its longest known ending."""
        codes, distinct = pd.factorize(tags + "\t" + forms)
        pairs = (pair.split("\t", 1) for pair in distinct.tolist())
        return text_column([self._lemma(normal_form(form), tag) for tag, form in pairs], codes)

    def _lemma(self, form: str, tag: str) -> str:
        case, cut, ending = lemma_rule(self.lemma_rules, lemma_contexts(form, tag)).split(" ", 2)
        stem = form.lower() if case == "lower" else form
        return stem[: max(len(stem) - int(cut), 0)] + ending or form


def lemma_contexts(form: str, tag: str) -> list[str]:
    """The keys under which a form's rule may stand, from the most specific to the least."""
    sizes = range(min(_LONGEST_ENDING, len(form)), -1, -1)
    return [f"{tag} ^{form}", *(f"{tag} {form[len(form) - size :]}" for size in sizes)]


def lemma_rule(rules: dict[str, str], contexts: list[str]) -> str:
    """The first context's rule: the case to use, how many letters to cut, and what to add."""
    return next((rules[context] for context in contexts if context in rules), "keep 0 ")
