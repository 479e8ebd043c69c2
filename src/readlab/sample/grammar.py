"""Toy English sentences with dependency trees, drawn from a small grammar."""

from dataclasses import dataclass

import numpy as np

# Each list is in falling order of frequency.
_VOCABULARY = {
    "DET": "the a every that another",
    "ADJ": "old curious small suspicious red enthusiastic quiet shy extraordinary",
    "NOUN": "dog neighbour child fox librarian owl telescope river photographer key garden "
    "hippopotamus map window bee archaeologist",
    "VERB": "saw followed met photographed fed recognised hid underestimated",
    "ADP": "with near behind in underneath",
    "ADV": "often reluctantly then accidentally",
    "PRON": "who",
}


@dataclass(eq=False)
class Token:
    form: str
    tag: str
    label: str
    head: "Token | None"


Sentence = list[Token]


def distinct_sentences(count: int, random: np.random.Generator) -> list[Sentence]:
    """`count` different sentences, each ending in a full stop."""
    grammar = _Grammar(random)
    sentences: dict[tuple[str, ...], Sentence] = {}
    while len(sentences) < count:
        sentence = grammar.sentence()
        sentences[tuple(token.form for token in sentence)] = sentence
    return list(sentences.values())


def heads(sentence: Sentence) -> list[int]:
    """Each token's head, counted from 1, with 0 for the root."""
    return [sentence.index(token.head) + 1 if token.head else 0 for token in sentence]


def conllu(sentences: list[Sentence], name: str) -> str:
    """The sentences in CoNLL-U, with the full stop attached to the last word."""
    lines = []
    for number, sentence in enumerate(sentences, start=1):
        lines.append(f"# sent_id = {name}-{number}")
        for index, (token, head) in enumerate(zip(sentence, heads(sentence), strict=True), 1):
            misc = "SpaceAfter=No" if index == len(sentence) - 1 else "_"
            cells = [index, token.form, token.form, token.tag, token.tag, "_", head, token.label]
            lines.append("\t".join(map(str, [*cells, "_", misc])))
        lines.append("")
    return "\n".join(lines) + "\n"


@dataclass
class _Grammar:
    """A prepositional phrase may belong to the object or to the verb, so parses compete."""

    random: np.random.Generator

    def sentence(self) -> Sentence:
        verb = self._word("VERB", "root", None)
        subject = self._noun_phrase("nsubj", verb, depth=0)
        return [*subject, *self._verb_phrase(verb, depth=0), Token(".", "PUNCT", "punct", verb)]

    def _verb_phrase(self, verb: Token, depth: int) -> Sentence:
        adverb = [self._word("ADV", "advmod", verb)] if self._chance(0.25) else []
        phrase = [*adverb, verb, *self._noun_phrase("obj", verb, depth)]
        if depth == 0 and self._chance(0.3):
            phrase += self._noun_phrase("obl", verb, depth + 1)
        return phrase

    def _noun_phrase(self, label: str, head: Token, depth: int) -> Sentence:
        noun = self._word("NOUN", label, head)
        phrase = [self._word("ADP", "case", noun)] if label in ("obl", "nmod") else []
        phrase.append(self._word("DET", "det", noun))
        while self._chance(0.3):
            phrase.append(self._word("ADJ", "amod", noun))
        phrase.append(noun)
        if depth == 0 and self._chance(0.3):
            phrase += self._noun_phrase("nmod", noun, depth + 1)
        elif depth == 0 and self._chance(0.25):
            verb = self._word("VERB", "acl:relcl", noun)
            phrase += [self._word("PRON", "nsubj", verb), *self._verb_phrase(verb, depth + 1)]
        return phrase

    def _word(self, tag: str, label: str, head: Token | None) -> Token:
        forms = _VOCABULARY[tag].split()
        zipf = 1 / np.arange(1, len(forms) + 1)
        return Token(forms[self.random.choice(len(forms), p=zipf / zipf.sum())], tag, label, head)

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability
