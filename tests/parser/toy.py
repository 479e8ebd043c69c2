"""Seeded toy treebanks of an English-like language, with ambiguous words and attachments."""

import random

NOUNS = ["dog", "cat", "girl", "park", "book", "duck", "saw", "key", "hill", "friend"]
VERBS = {"saw": "see", "chased": "chase", "liked": "like", "found": "find", "duck": "duck"}
ADJECTIVES = ["old", "red", "small"]
PREPOSITIONS = ["in", "with", "near"]
VOCABULARY = [*NOUNS, *VERBS, *ADJECTIVES, *PREPOSITIONS, "the", "a", "that", "slept", "didn't"]


class _Builder:
    def __init__(self, rng):
        self.rng, self.tokens, self.chunks = rng, [], {}

    def chunk(self, kind):
        self.chunks[kind] = self.chunks.get(kind, 0) + 1
        return kind + str(self.chunks[kind]).removeprefix("1")

    def add(self, form, lemma, pos, chunk, number=""):
        token = {"form": form, "lemma": lemma, "pos": pos, "chunk": chunk, "number": number}
        self.tokens.append(token | {"id": len(self.tokens) + 1, "head": 0, "label": "root"})
        return self.tokens[-1]

    def attach(self, dependent, head, label):
        dependent.update(head=head["id"], label=label)

    def noun_phrase(self, preposition=False):
        rng, chunk, before = self.rng, self.chunk("NP"), []
        for chance, forms, pos, label in [
            (preposition, PREPOSITIONS, "ADP", "case"),
            (0.9, ["the", "a"], "DET", "det"),
            (0.3, ADJECTIVES, "ADJ", "amod"),
        ]:
            if rng.random() < chance:
                form = rng.choice(forms)
                before.append((self.add(form, form, pos, chunk), label))
        lemma, plural = rng.choice(NOUNS), rng.random() < 0.3
        noun = self.add(lemma + "s" * plural, lemma, "NOUN", chunk, "Plur" if plural else "Sing")
        for dependent, label in before:
            self.attach(dependent, noun, label)
        return noun

    def sentence(self):
        rng = self.rng
        subject = self.noun_phrase()
        chunk, helpers = self.chunk("VP"), []
        if rng.random() < 0.2:
            helpers = [self.add("did", "do", "AUX", chunk), self.add("n't", "not", "PART", chunk)]
        form = rng.choice(list(VERBS))
        verb = self.add(form, VERBS[form], "VERB", chunk)
        self.attach(subject, verb, "nsubj")
        for helper in helpers:
            self.attach(helper, verb, "aux")
        if rng.random() < 0.2:
            # An extraposed relative clause, whose arc crosses the root's.
            chunk = self.chunk("VP")
            that = self.add("that", "that", "PRON", chunk)
            clause = self.add("slept", "sleep", "VERB", chunk)
            self.attach(that, clause, "nsubj")
            self.attach(clause, subject, "acl")
        else:
            last = self.noun_phrase()
            self.attach(last, verb, "obj")
            while rng.random() < 0.4:
                phrase = self.noun_phrase(preposition=True)
                self.attach(phrase, *rng.choice([(verb, "obl"), (last, "nmod")]))
                last = phrase
        self.attach(self.add(".", ".", "PUNCT", self.chunk("BLK")), verb, "punct")
        return self.tokens


def _row(token, feats, misc="_"):
    cells = [token[key] for key in ("id", "form", "lemma", "pos", "pos")]
    return "\t".join(map(str, [*cells, feats, token["head"], token["label"], "_", misc]))


def conllu(sentences, seed):
    """CoNLL-U with multiword tokens, attached full stops and non-projective arcs."""
    rng, lines = random.Random(seed), []
    for number in range(sentences):
        tokens = _Builder(rng).sentence()
        lines.append(f"# sent_id = s{seed}-{number}")
        for token in tokens:
            if token["form"] == "did":
                lines.append(f"{token['id']}-{token['id'] + 1}\tdidn't" + "\t_" * 8)
            feats = f"Number={token['number']}" if token["number"] else "_"
            lines.append(_row(token, feats, "SpaceAfter=No" if token is tokens[-2] else "_"))
        lines.append("")
    return "\n".join(lines) + "\n"


def conllx(sentences, seed):
    """CoNLL-X as the Hindi treebank has it, with chunk ids in FEATS."""
    rng, lines = random.Random(seed), []
    for _ in range(sentences):
        for token in _Builder(rng).sentence():
            number = token["number"].lower()
            lines.append(_row(token, f"cat-{token['pos']}|num-{number}|chunkId-{token['chunk']}"))
        lines.append("")
    return "\n".join(lines) + "\n"


def rows(text):
    """CoNLL-X from short lines: `form pos head`, and then perhaps FEATS, with ` / ` between."""
    lines = []
    for number, line in enumerate(text.split(" / "), start=1):
        form, pos, head, feats, *_ = [*line.split(), "_"]
        lines.append("\t".join([str(number), form, form, pos, pos, feats, head, "dep", "_", "_"]))
    return "\n".join(lines) + "\n\n"
