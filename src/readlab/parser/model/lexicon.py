"""What a treebank says about words out of context: usual tags, lemmas and transitivity."""

import logging
import unicodedata
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from readlab.corpus.treebank.spelling import normal_form
from readlab.errors import ReadlabError
from readlab.parser.model.tokens import MISSING, text_column

log = logging.getLogger(__name__)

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

    def check_language(self, forms: pd.Series) -> None:
        """Refuse text in another script than the treebank's, and warn if most words are unknown."""
        counts = forms.value_counts(sort=False)
        pairs = zip(counts.index.tolist(), counts.tolist(), strict=True)
        words = {form: count for form, count in pairs if form[:1].isalpha()}
        own, theirs = _scripts(dict.fromkeys(self.usual_tags, 1)), _scripts(words)
        usual = [script for script, count in own.most_common() if count > 0.05 * own.total()]
        if usual and sum(theirs[script] for script in usual) < 0.1 * theirs.total():
            raise ReadlabError(
                f"The text is in {theirs.most_common(1)[0][0]} script, and the model's treebank in "
                f"{usual[0]}. Train a model on a treebank of the text's language."
            )
        rare = sum(n for form, n in words.items() if self.tags_of(normal_form(form)) == MISSING)
        if rare > max(0.5 * theirs.total(), 3):
            log.warning(
                "%d of %d words are rare or absent in the model's treebank. Is it this language?",
                rare,
                theirs.total(),
            )

    def lemmas(self, forms: pd.Series, tags: pd.Series) -> pd.Series:
        """Each token's lemma, by the rule for its form or else for its longest known ending."""
        codes, distinct = pd.factorize(tags + "\t" + forms)
        pairs = (pair.split("\t", 1) for pair in distinct.tolist())
        return text_column([self._lemma(normal_form(form), tag) for tag, form in pairs], codes)

    def _lemma(self, form: str, tag: str) -> str:
        case, cut, ending = lemma_rule(self.lemma_rules, lemma_contexts(form, tag)).split(" ", 2)
        stem = form.lower() if case == "lower" else form
        return stem[: max(len(stem) - int(cut), 0)] + ending or form


def _scripts(words: dict[str, int]) -> Counter[str]:
    """How many words begin in each script, which the first word of a letter's Unicode name is."""
    initials: Counter[str] = Counter()
    for word, count in words.items():
        initials[word[:1]] += count
    scripts: Counter[str] = Counter()
    for letter in filter(str.isalpha, initials):
        scripts[unicodedata.name(letter, "another").split()[0].title()] += initials[letter]
    return scripts


def lemma_contexts(form: str, tag: str) -> list[str]:
    """The keys under which a form's rule may stand, from the most specific to the least."""
    sizes = range(min(_LONGEST_ENDING, len(form)), -1, -1)
    return [f"{tag} ^{form}", *(f"{tag} {form[len(form) - size :]}" for size in sizes)]


def lemma_rule(rules: dict[str, str], contexts: list[str]) -> str:
    """The first context's rule: the case to use, how many letters to cut, and what to add."""
    return next((rules[context] for context in contexts if context in rules), "keep 0 ")
