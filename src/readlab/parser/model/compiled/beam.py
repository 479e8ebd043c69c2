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

SURPRISAL, ENTROPY, RETRIEVAL, PARSE_TIME = range(4)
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
    """After `revise`, take the beam past one word. Return the nodes used and the beam's size.

    `nodes` must have `room_needed`. Lost arcs are counted unless `gold` is empty.
    """
    # A round for each depth of the stack, and a last one (depth -1) that builds the survivors.
    finished = unfinished = depth = 0
    count = size
    while count:
        closing = depth < 0
        moves = search.finished if closing else search.level
        for row in range(count):
            if depth == 0:
                state, weight = search.beam[row], search.weights[row]
                nodes[state].elapsed = nodes[state].latency = 0
            else:
                move, weight = moves[row], moves[row].weight
                if not closing and weight <= floor(search.finished, finished):
                    continue
                state = apply(nodes, used, move.state, move.transition, move.label)
                used += 2
                nodes[state].weight = weight
                spend_time(nodes, move.state, state, move.transition, fan, timing)
                if len(gold):
                    nodes[state].errors += lost_arcs(nodes, move.state, move.transition, gold)
                if closing:
                    search.beam[row] = state
                    continue
                score_state(scorer, search, nodes, state, words, 0)
            scores = search.scores[0 if depth else row]
            finished, unfinished = _expand(
                scorer, search, nodes, state, words, weight, scores, finished, unfinished
            )
        for row in range(unfinished):
            search.level[row] = search.unfinished[row]
        if closing:
            break
        depth, count = (depth + 1, unfinished) if unfinished else (-1, finished)
        unfinished = 0
    return used, finished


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
def _measure(search: Search, nodes: np.ndarray, size: int, over: int, out: np.ndarray) -> None:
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
    nodes, todo = np.zeros(2048, NODE), np.zeros(len(search.known), np.int64)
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
            _measure(search, nodes, size, over, measures[token])
            revise(scorer, search, nodes, size, words)
        best = search.beam[largest(search.weights[:size])]
        read_tree(nodes, best, heads[first:last], labels[first:last], todo)
