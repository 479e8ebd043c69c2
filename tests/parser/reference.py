"""A slow, plain arc-eager parser that enumerates every derivation, to check the beam against.

It shares a model's weights and its hash function with the real one, and nothing else: states are
lists, templates are read from their text, and no search is pruned.
"""

import math
import re
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from readlab.parser.model.columns import encode, hashed

SHIFT, RIGHT_ARC, LEFT_ARC, REDUCE, REVISION = range(5)


@dataclass(frozen=True)
class State:
    word: int = 1
    stack: tuple = (0,)
    heads: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    pushed: dict = field(default_factory=lambda: {0: 0.0})
    probability: float = 1.0
    clock: float = 0.0
    elapsed: float = 0.0
    latency: float = 0.0
    entries: tuple = ()


def _signed(number):
    return (number + 2**63) % 2**64 - 2**63


class Reference:
    def __init__(self, model, tokens):
        self.parser, self.tags = model.parser, tokens["pos"].tolist()
        self.hidden = 0
        matrix = encode(tokens, self.parser.columns, model.lexicon, np.array([0, len(tokens)]))
        self.columns = dict(zip(self.parser.columns, matrix.T.tolist(), strict=True))

    def column(self, state, name):
        return self.columns[name]

    def tags_of(self, state):
        return self.tags

    def dependents(self, state, word, side):
        """Outermost first. A right dependent counts once it has left the stack."""
        own = [d for d, head in state.heads.items() if head == word and d not in state.stack]
        return sorted((d for d in own if (d < word) == (side == "l")), reverse=side == "r")

    def find(self, state, address):
        if address == "b0":
            return state.word
        if re.fullmatch(r"s\d", address):
            depth = int(address[1]) + 1
            return state.stack[-depth] if depth <= len(state.stack) else None
        link, inner = re.fullmatch(r"(\w+)\((.*)\)", address).groups()
        word = self.find(state, inner)
        if word is None:
            return None
        if link == "head":
            return state.heads.get(word)
        if link == "open":
            below = [w for w in reversed(state.stack) if w < word]
            return next((w for w in below if not state.heads.get(w)), None)
        found = self.dependents(state, word, link[0])[int(link[4:] or 1) - 1 :]
        return found[0] if found else None

    def value(self, state, atom):
        address, offset, name = re.fullmatch(r"([^.+-]+)([+-]\d+)?\.(.*)", atom).groups()
        word = self.find(state, address)
        if word is None:
            return -1
        if name.endswith("_between"):
            totals = np.diff([0, *self.column(state, name)])
            return min(int(totals[word : state.word - 1].sum()), 3)
        if name in self.columns:
            word += int(offset or 0)
            last = state.word - self.hidden if self.parser.incremental else math.inf
            in_sight = min(len(self.tags), last)
            if word <= 0:
                return -2 if word == 0 else -1
            return self.column(state, name)[word - 1] if word <= in_sight else -3
        distance = state.word - word
        return {
            "label": state.labels.get(word, -1) + 1,
            "attached": int(word in state.heads),
            "rooted": int(0 in state.heads.values()),
            "waiting": min(sum(w not in state.heads for w in state.stack[1:]), 5),
            "lefts": min(len(self.dependents(state, word, "l")), 5),
            "rights": min(len(self.dependents(state, word, "r")), 5),
            "distance": 100 + min(distance, 5) + sum(distance > edge for edge in (6, 10, 20)),
        }[name]

    def features(self, state, templates, weights, salt=0):
        """The rows of the weights that the state's features have."""
        for template, key in zip(templates, (hashed(templates) | 1).tolist(), strict=True):
            for atom in template.split() if template != "bias" else []:
                key = _signed((key ^ (key >> 29) ^ self.value(state, atom)) * 0x2545F4914F6CDD1D)
            key = (key % 2**63 | 1) ^ salt
            row = np.searchsorted(weights.keys, key)
            if row < len(weights.keys) and weights.keys[row] == key:
                yield row

    def scores(self, state):
        rows = list(self.features(state, self.parser.templates, self.parser.weights))
        return self.parser.weights.weights[rows].sum(axis=0, dtype=float)

    def label_chances(self, state, arc):
        if not self.parser.labels or arc in (SHIFT, REDUCE):
            return [(-1, 1.0)]
        weights, scores = self.parser.label_weights, np.zeros(len(self.parser.labels))
        ends = np.cumsum(weights.counts)
        for row in self.features(state, self.parser.label_templates, weights, salt=2 * arc):
            own = slice(ends[row] - weights.counts[row], ends[row])
            scores[weights.classes[own]] += weights.weights[own]
        return enumerate(np.exp(scores) / np.exp(scores).sum())

    def step(self, state, transition, label, chance):
        top, word = state.stack[-1], state.word
        fan = 1 + self.tags_of(state)[: word - 1].count(self.tags_of(state)[word - 1])
        age = state.clock - state.pushed[top] + 51
        latency = 14 * math.exp(-(math.log(age**-0.5) + 1.5 - math.log(fan)))
        latency *= transition in (LEFT_ARC, RIGHT_ARC)
        time = {SHIFT: 51, REDUCE: 50}.get(transition, 101 + latency)
        arc = {LEFT_ARC: {top: word}, RIGHT_ARC: {word: top}}.get(transition, {})
        pushes = transition in (SHIFT, RIGHT_ARC)
        return State(
            word + pushes,
            (*state.stack, word) if pushes else state.stack[:-1],
            state.heads | arc,
            state.labels | dict.fromkeys(arc, label),
            state.pushed | {word: state.clock + time},
            state.probability * chance,
            state.clock + time,
            state.elapsed + time,
            state.latency + latency,
            state.entries,
        )

    def finished(self, state):
        """Every way to finish the current word."""
        top, legal = state.stack[-1], [SHIFT, RIGHT_ARC]
        if top != 0 and state.heads.get(top) != 0:
            legal.append(REDUCE if top in state.heads else LEFT_ARC)
        odds = np.exp(self.scores(state)[legal])
        for transition, chance in zip(legal, odds / odds.sum(), strict=True):
            for label, share in self.label_chances(state, transition):
                after = self.step(state, transition, label, chance * share)
                yield from [after] if after.word > state.word else self.finished(after)

    def revised(self, beam):
        odds = np.array([s.probability * math.exp(self.scores(s)[REVISION]) for s in beam])
        return [
            replace(state, probability=share, elapsed=0.0, latency=0.0)
            for state, share in zip(beam, odds / odds.sum(), strict=True)
        ]

    def beams(self, k):
        """After each word: all the finished states, the most probable first, and the k best."""
        beam = [State()]
        for _ in self.tags:
            every = [after for state in self.revised(beam) for after in self.finished(state)]
            every.sort(key=lambda state: -state.probability)
            beam = every[:k]
            yield every, beam

    def tree(self, beam):
        best = max(self.revised(beam), key=lambda state: state.probability)
        heads = dict(zip(best.stack[1:], best.stack, strict=False)) | best.heads
        return [heads[word] for word in sorted(heads)]


class GenerativeReference(Reference):
    """Each state has its own tags, and its probability is that of the words with its derivation."""

    def __init__(self, model, tokens):
        super().__init__(model, tokens.assign(lemma="", cpos="", pos=""))
        self.model, self.forms, self.words = model, tokens["form"], model.parser.words
        self.symbols = self.words.vocabulary.look_up(self.forms)
        self.annotation = cache(self._annotation)

    def _annotation(self, entries):
        table = self.words.vocabulary.annotation(list(entries)).assign(form=self.forms)
        names, bounds = self.parser.columns, np.array([0, len(table)])
        columns = encode(table, names, self.model.lexicon, bounds).T.tolist()
        return table["pos"].tolist(), dict(zip(names, columns, strict=True))

    def column(self, state, name):
        return self.annotation(state.entries)[1][name] if state.entries else []

    def tags_of(self, state):
        return self.annotation(state.entries)[0]

    def step_chances(self, state, entry, capital):
        """The probability of each step of an entry's path."""
        weights, self.hidden = self.words.weights, 1
        ends, chances = np.cumsum(weights.counts), []
        for step, (salt, first, options, taken) in enumerate(self.words.paths[entry].tolist()):
            odds = self.words.priors[first : first + options].copy()
            for row in self.features(state, self.words.templates[step], weights, salt):
                own = slice(ends[row] - weights.counts[row], ends[row])
                odds[weights.classes[own]] *= np.exp(weights.weights[own].astype(float))
            chances.append(odds[capital if step == 3 and options > 1 else taken] / odds.sum())
        self.hidden = 0
        return chances

    def guesses(self, beam):
        """Each state with each entry of the next word, after the probability of its tag alone."""
        for state in beam:
            first, last, capital = self.symbols[state.word - 1]
            for entry in range(first, last):
                tag, *rest = self.step_chances(state, entry, capital)
                chance = state.probability * tag * math.prod(rest) * self.words.shares[entry]
                entries = (*state.entries, entry)
                guess = replace(state, probability=chance, entries=entries, elapsed=0, latency=0)
                yield state.probability * tag, guess

    def ended(self, beam):
        """The states, each with the probability that the sentence ends there."""
        return [replace(s, probability=s.probability * self.step_chances(s, 0, 0)[0]) for s in beam]
