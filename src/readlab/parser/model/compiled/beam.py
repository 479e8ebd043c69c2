"""The word-synchronous beam of Agrawal, Agarwal and Husain (2017), with an exact top k."""

import math

import numpy as np

from readlab.parser.model.compiled import entry, inner
from readlab.parser.model.compiled.moves import floor, offer
from readlab.parser.model.compiled.scoring import Scorer, Search, revise, score_labels, score_state
from readlab.parser.model.compiled.states import (
    FIRST_STATE,
    LEFT_ARC,
    NO_LABEL,
    NODE,
    REDUCE,
    SHIFT,
    TRANSITIONS,
    Timing,
    apply,
    compact,
    lost_arcs,
    read_tree,
    spend_time,
    start,
)
from readlab.parser.model.compiled.weights import (
    largest,
    log_normalise,
)

# Only a generative parser has the last two: the lexical part of a token's surprisal and, on a
# sentence's last token, the surprisal of the sentence's end.
SURPRISAL, ENTROPY, RETRIEVAL, PARSE_TIME, LEXICAL, ENDING = range(6)
MEASURES = 6
MAXIMUM, MEAN, BEST = range(3)
_ROUNDING_ERROR = 1e-14


@inner
def _expand(
    scorer: Scorer,
    search: Search,
    nodes: np.ndarray,
    state: int,
    words: np.ndarray,
    weight: float,
    scores: np.ndarray,
    finished: int,
    unfinished: int,
) -> tuple[int, int]:
    """Offer each of a state's moves to its heap, and return the heaps' new counts."""
    for transition in range(TRANSITIONS):
        after = weight + scores[transition]
        if after <= floor(search.finished, finished):
            continue
        labelled = scorer.label_count > 0 and SHIFT < transition < REDUCE
        if labelled:
            score_labels(scorer, search, nodes, state, transition, words)
        for choice in range(scorer.label_count if labelled else 1):
            label = choice if labelled else NO_LABEL
            total = after + search.label_scores[choice] if labelled else after
            if transition < LEFT_ARC:
                finished = offer(search.finished, finished, total, state, transition, label)
            elif total > floor(search.finished, finished):
                unfinished = offer(search.unfinished, unfinished, total, state, transition, label)
    return finished, unfinished


@inner
def _make_move(
    nodes: np.ndarray, free: int, moves: np.ndarray, row: int, gold: np.ndarray, timing: Timing
) -> int:
    """The state after a move, in two nodes from `free` on. Lost arcs count if there is `gold`."""
    move = moves[row]
    state = apply(nodes, free, move.state, move.transition, move.label)
    nodes[state].weight = move.weight
    spend_time(nodes, move.state, state, move.transition, timing)
    if len(gold):
        nodes[state].errors += lost_arcs(nodes, move.state, move.transition, gold)
    return state


@inner
def explore(
    scorer: Scorer,
    search: Search,
    nodes: np.ndarray,
    used: int,
    size: int,
    finished: int,
    words: np.ndarray,
    gold: np.ndarray,
    timing: Timing,
) -> tuple[int, int]:
    """Add the best ways to finish the word from the beam's scored states to `search.finished`.

    That heap has `finished` moves so far, and `nodes` must have `room_needed`. Return the nodes
    used and the heap's new count. Each round of the loop pops one more word off the stack.
    """
    count, popped = size, False
    while count:
        unfinished = 0
        for row in range(count):
            if popped:
                weight = search.level[row].weight
                if weight <= floor(search.finished, finished):
                    continue
                state = _make_move(nodes, used, search.level, row, gold, timing)
                used += 2
                score_state(scorer, search, nodes, state, words, 0)
            else:
                state, weight = search.beam[row], search.weights[row]
                nodes[state].elapsed = nodes[state].latency = 0
            scores = search.scores[0 if popped else row]
            finished, unfinished = _expand(
                scorer, search, nodes, state, words, weight, scores, finished, unfinished
            )
        for row in range(unfinished):
            search.level[row] = search.unfinished[row]
        count, popped = unfinished, True
    return used, finished


@inner
def keep_finished(
    search: Search, nodes: np.ndarray, used: int, size: int, gold: np.ndarray, timing: Timing
) -> int:
    """Make the `size` finished moves the new beam, and return the nodes used."""
    for row in range(size):
        search.beam[row] = _make_move(nodes, used + 2 * row, search.finished, row, gold, timing)
    return used + 2 * size


@inner
def advance(
    scorer: Scorer,
    search: Search,
    nodes: np.ndarray,
    used: int,
    size: int,
    words: np.ndarray,
    gold: np.ndarray,
    fan: int,
    timing: Timing,
) -> tuple[int, int]:
    """After `revise`, take the beam past one word. Return the nodes used and the beam's size."""
    for state in search.beam[:size]:
        nodes[state].fan = fan
    used, size = explore(scorer, search, nodes, used, size, 0, words, gold, timing)
    return keep_finished(search, nodes, used, size, gold, timing), size


@inner
def room_needed(search: Search, nodes: np.ndarray, size: int) -> int:
    """The most nodes that one word can take: two for each move at each depth of the stack."""
    depth = 0
    for state in search.beam[:size]:
        depth = max(depth, nodes[state].depth)
    return 2 * (depth + 2) * len(search.level)


@inner
def begin(search: Search, nodes: np.ndarray) -> tuple[int, int]:
    """Start a sentence. Return the nodes used and the beam's size."""
    start(nodes)
    search.beam[0] = FIRST_STATE
    for row in range(len(search.known_for)):
        search.known_for[row] = 0
    return FIRST_STATE + 1, 1


@inner
def measure(search: Search, nodes: np.ndarray, size: int, over: int, out: np.ndarray) -> None:
    """Write the beam's measures to `out`, and its states' log shares to `search.weights`."""
    shares = search.weights[:size]
    for row in range(size):
        shares[row] = nodes[search.beam[row]].weight
    surprisal = -log_normalise(shares)
    out[SURPRISAL] = surprisal if surprisal > _ROUNDING_ERROR else 0
    best = largest(shares)
    for row in range(size):
        state, share = nodes[search.beam[row]], math.exp(shares[row])
        out[ENTROPY] -= share * shares[row]
        if over == MEAN:
            out[RETRIEVAL] += share * state.latency
            out[PARSE_TIME] += share * state.elapsed
        elif over == MAXIMUM or row == best:
            out[RETRIEVAL] = max(out[RETRIEVAL], state.latency)
            out[PARSE_TIME] = max(out[PARSE_TIME], state.elapsed)


@entry
def parse_sentences(
    scorer: Scorer,
    search: Search,
    tokens: np.ndarray,
    bounds: np.ndarray,
    fans: np.ndarray,
    timing: Timing,
    over: int,
    measures: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Fill in each token's `measures` (zeros until now; nats and ms), head and label."""
    nodes, todo = np.zeros(2048, NODE), np.zeros(np.diff(bounds).max(), np.int64)
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        words = tokens[first:last]
        used, size = begin(search, nodes)
        revise(scorer, search, nodes, size, words)
        for token in range(first, last):
            room = room_needed(search, nodes, size)
            if used + room > len(nodes):
                nodes, used = compact(nodes, used, search.beam[:size], room + len(nodes) // 2)
            used, size = advance(
                scorer, search, nodes, used, size, words, heads[:0], fans[token], timing
            )
            measure(search, nodes, size, over, measures[token])
            revise(scorer, search, nodes, size, words)
        best = search.beam[largest(search.weights[:size])]
        read_tree(nodes, best, heads[first:last], labels[first:last], todo)
