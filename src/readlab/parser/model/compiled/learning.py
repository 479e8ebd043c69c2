"""Training examples from gold derivations, and learning from the beam's own states."""

import math

import numpy as np

from readlab.parser.model.compiled import entry, inner
from readlab.parser.model.compiled.beam import advance, begin, room_needed
from readlab.parser.model.compiled.features import OF_PAIR, Program, Scratch, all_keys
from readlab.parser.model.compiled.scoring import (
    OUTPUTS,
    REVISION,
    Scorer,
    Search,
    label_keys,
    renormalise,
    revise,
)
from readlab.parser.model.compiled.states import (
    FIRST_STATE,
    LEFT_ARC,
    NO_LABEL,
    NODE,
    REDUCE,
    RIGHT_ARC,
    TRANSITIONS,
    UNTIMED,
    apply,
    compact,
    oracle,
    pop_transition,
    start,
)
from readlab.parser.model.compiled.weights import add_dense, learn_dense

# Smaller slopes teach next to nothing, and skipping them keeps the table small.
_NEGLIGIBLE = 0.01


@inner
def _gold_label(nodes: np.ndarray, state: int, transition: int, labels: np.ndarray) -> int:
    if transition == LEFT_ARC:
        return labels[nodes[nodes[state].below].word - 1]
    return labels[nodes[state].word - 1] if transition == RIGHT_ARC else NO_LABEL


@entry
def derive(
    program: Program,
    scratch: Scratch,
    tokens: np.ndarray,
    bounds: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    of_labels: bool,
    keys: np.ndarray,
    answers: np.ndarray,
) -> int:
    """Write the oracle's decisions, on transitions or on labels, and return how many there are."""
    count = 0
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        words = tokens[first:last]
        nodes = np.zeros(4 * len(words) + 4, NODE)
        start(nodes)
        state = FIRST_STATE
        while nodes[state].word <= len(words):
            transition = oracle(nodes, state, heads[first:last])
            label = _gold_label(nodes, state, transition, labels[first:last])
            if not of_labels or label != NO_LABEL:
                arc = transition if of_labels else 0
                label_keys(program, nodes, state, arc, words, scratch)
                for template, key in enumerate(scratch.keys):
                    keys[count, template] = key
                answers[count] = label if of_labels else transition
                count += 1
            state = apply(nodes, state + 1, state, transition, label)
    return count


@inner
def _learn_revision(
    scorer: Scorer,
    search: Search,
    squares: np.ndarray,
    nodes: np.ndarray,
    size: int,
    words: np.ndarray,
    slopes: np.ndarray,
    rate: float,
) -> int:
    """Raise the share of the states with fewest errors. Return the likeliest of them."""
    best, mass = 0, 0.0
    for row in range(size):
        fewer = nodes[search.beam[best]].errors - nodes[search.beam[row]].errors
        if fewer > 0 or (fewer == 0 and search.weights[row] > search.weights[best]):
            best = row
    least = nodes[search.beam[best]].errors
    for row in range(size):
        if nodes[search.beam[row]].errors == least:
            mass += math.exp(search.weights[row] - search.weights[best])
    for row in range(size):
        for output in range(OUTPUTS):
            slopes[output] = 0
        if nodes[search.beam[row]].errors == least:
            slopes[REVISION] = math.exp(search.weights[row] - search.weights[best]) / mass
        slopes[REVISION] -= math.exp(search.weights[row])
        if abs(slopes[REVISION]) > _NEGLIGIBLE:
            all_keys(scorer.program, nodes, search.beam[row], words, search.scratch)
            # What the word alone gives is the same for every state, and cancels.
            keys = search.scratch.keys[scorer.program.groups[OF_PAIR, 1] :]
            learn_dense(scorer.weights, squares, keys, slopes, rate)
    return search.beam[best]


@inner
def _learn_transitions(
    scorer: Scorer,
    search: Search,
    squares: np.ndarray,
    nodes: np.ndarray,
    free: int,
    state: int,
    words: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    slopes: np.ndarray,
    rate: float,
) -> int:
    """Learn each of the oracle's choices from `state` to the word's end. Return the last state."""
    keys, transition = search.scratch.keys, REDUCE
    while transition >= LEFT_ARC:
        all_keys(scorer.program, nodes, state, words, search.scratch)
        for output in range(OUTPUTS):
            slopes[output] = 0
        add_dense(scorer.weights, keys, slopes)
        slopes[REVISION] = 0
        renormalise(slopes, pop_transition(nodes, state))
        transition = oracle(nodes, state, heads)
        for output in range(TRANSITIONS):
            slopes[output] = (output == transition) - math.exp(slopes[output])
        if slopes[transition] > _NEGLIGIBLE:
            learn_dense(scorer.weights, squares, keys, slopes, rate)
        state = apply(nodes, free, state, transition, _gold_label(nodes, state, transition, labels))
        free += 2
    return state


@entry
def learn_derivations(
    scorer: Scorer,
    search: Search,
    squares: np.ndarray,
    tokens: np.ndarray,
    spans: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    salts: np.ndarray,
    rate: float,
) -> None:
    """Learn from the gold derivations of the sentences at `spans`, each with its `salts`."""
    slopes = np.zeros(OUTPUTS)
    for sentence in range(len(spans)):
        for template in range(salts.shape[1]):
            scorer.program.salts[template] = salts[sentence, template]
        first, last = spans[sentence, 0], spans[sentence, 1]
        words, gold, names = tokens[first:last], heads[first:last], labels[first:last]
        nodes, state = np.zeros(4 * len(words) + 4, NODE), FIRST_STATE
        start(nodes)
        while nodes[state].word <= len(words):
            state = _learn_transitions(
                scorer, search, squares, nodes, state + 1, state, words, gold, names, slopes, rate
            )


@entry
def derive_predictions(
    program: Program,
    scratch: Scratch,
    tokens: np.ndarray,
    bounds: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Write the gold state's features before each token, and before each sentence's end."""
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        words = tokens[first:last]
        nodes, state = np.zeros(4 * len(words) + 4, NODE), FIRST_STATE
        start(nodes)
        for word in range(1, len(words) + 2):
            while nodes[state].word < word:
                transition = oracle(nodes, state, heads[first:last])
                label = _gold_label(nodes, state, transition, labels[first:last])
                state = apply(nodes, state + 1, state, transition, label)
            all_keys(program, nodes, state, words, scratch)
            for template, key in enumerate(scratch.keys):
                keys[first + sentence + word - 1, template] = key


@entry
def learn_sentences(
    scorer: Scorer,
    search: Search,
    squares: np.ndarray,
    tokens: np.ndarray,
    spans: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    salts: np.ndarray,
    rate: float,
) -> None:
    """Parse the sentences at `spans` and learn as the beam goes, each with its row of `salts`."""
    nodes, slopes = np.zeros(2048, NODE), np.zeros(OUTPUTS)
    for sentence in range(len(spans)):
        for template in range(salts.shape[1]):
            scorer.program.salts[template] = salts[sentence, template]
        first, last = spans[sentence, 0], spans[sentence, 1]
        words, gold, names = tokens[first:last], heads[first:last], labels[first:last]
        used, size = begin(search, nodes)
        for word in range(len(words) + 1):
            room = room_needed(search, nodes, size)
            if used + room > len(nodes):
                nodes, used = compact(nodes, used, search.beam[:size], room + len(nodes) // 2)
            revise(scorer, search, nodes, size, words)
            best = _learn_revision(scorer, search, squares, nodes, size, words, slopes, rate)
            if word < len(words):
                _learn_transitions(
                    scorer, search, squares, nodes, used, best, words, gold, names, slopes, rate
                )
                used, size = advance(scorer, search, nodes, used, size, words, gold, word, UNTIMED)
