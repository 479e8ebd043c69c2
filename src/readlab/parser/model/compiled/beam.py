"""The word-synchronous beam of Agrawal, Agarwal and Husain (2017), with an exact top k."""

import math
from typing import NamedTuple

import numpy as np

from readlab.parser.model.compiled import entry, inner
from readlab.parser.model.compiled.features import (
    GROUPS,
    OF_PAIR,
    OF_STATE,
    OF_WORD,
    Program,
    Scratch,
    all_keys,
    follow_links,
    join_atoms,
    mix,
    read_atoms,
    scratch_for,
)
from readlab.parser.model.compiled.states import (
    FIRST_STATE,
    LEFT_ARC,
    NO_LABEL,
    NODE,
    REDUCE,
    RIGHT_ARC,
    SHIFT,
    TRANSITIONS,
    Timing,
    apply,
    compact,
    lost_arcs,
    pop_transition,
    read_tree,
    spend_time,
    start,
)
from readlab.parser.model.compiled.weights import (
    Dense,
    Sparse,
    add_dense,
    largest,
    log_normalise,
    score_sparse,
)

# After the four transitions' scores comes that of the state itself, given the new word.
REVISION = TRANSITIONS
OUTPUTS = TRANSITIONS + 1
SURPRISAL, ENTROPY, RETRIEVAL, PARSE_TIME = range(4)
MAXIMUM, MEAN, BEST = range(3)
# Labels multiply the unfinished states. Without them there are never more than k at one depth.
UNFINISHED_PER_K = 10
_REMEMBERED = 64
_ROUNDING_ERROR = 1e-14

MOVE = np.dtype(
    [("weight", np.float64), ("state", np.int32), ("transition", np.int16), ("label", np.int16)]
)


class Scorer(NamedTuple):
    """The models of transitions and of an arc's label. An unlabelled one has no label classes."""

    program: Program
    weights: Dense
    label_program: Program
    label_weights: Sparse
    label_count: int


class Search(NamedTuple):
    """One thread's working memory. The heaps keep their worst move first."""

    beam: np.ndarray  # the surviving states
    weights: np.ndarray  # their log shares, once revised for the new word
    scores: np.ndarray  # their outputs
    finished: np.ndarray  # heap of moves that finish the word
    unfinished: np.ndarray  # heap of moves that pop the stack
    level: np.ndarray  # the unfinished moves of one depth
    known: np.ndarray  # outputs that other states may share
    known_for: np.ndarray  # what each of those rows is for
    label_scores: np.ndarray
    scratch: Scratch
    label_scratch: Scratch


def new_search(scorer: Scorer, k: int, longest: int) -> Search:
    """Working memory for sentences of up to `longest` words."""
    unfinished = k * UNFINISHED_PER_K if scorer.label_count else k
    return Search(
        np.zeros(k, np.int64),
        np.zeros(k),
        np.zeros((k, OUTPUTS)),
        np.zeros(k, MOVE),
        np.zeros(unfinished, MOVE),
        np.zeros(unfinished, MOVE),
        np.zeros((longest + 2 + _REMEMBERED, OUTPUTS)),
        np.zeros(longest + 2 + _REMEMBERED, np.int64),
        np.zeros(max(scorer.label_count, 1)),
        scratch_for(scorer.program),
        scratch_for(scorer.label_program),
    )


@inner
def _offer(
    heap: np.ndarray, count: int, weight: float, state: int, transition: int, label: int
) -> int:
    """Keep a move if it is among the heap's best, and return the new count. Ties keep the older."""
    if count < len(heap):
        slot, count = count, count + 1
        while slot and heap[(slot - 1) // 2].weight > weight:
            heap[slot] = heap[(slot - 1) // 2]
            slot = (slot - 1) // 2
    elif weight > heap[0].weight:
        slot, child = 0, 1
        while child < count:
            child += child + 1 < count and heap[child + 1].weight < heap[child].weight
            if heap[child].weight >= weight:
                break
            heap[slot] = heap[child]
            slot, child = child, 2 * child + 1
    else:
        return count
    move = heap[slot]
    move.weight, move.state, move.transition, move.label = weight, state, transition, label
    return count


@inner
def _floor(finished: np.ndarray, count: int) -> float:
    """Probabilities only fall, so a state at or below the k-th finished one can be dropped."""
    return finished[0].weight if count == len(finished) else -np.inf


@inner
def renormalise(scores: np.ndarray, pop: int) -> None:
    """Turn the transitions' scores into log probabilities over the legal ones."""
    third = scores[pop] if pop >= 0 else -np.inf
    top = max(scores[SHIFT], scores[RIGHT_ARC], third)
    total = math.exp(scores[SHIFT] - top) + math.exp(scores[RIGHT_ARC] - top)
    mass = top + math.log(total + math.exp(third - top))
    for transition in range(TRANSITIONS):
        legal = transition <= RIGHT_ARC or transition == pop
        scores[transition] = scores[transition] - mass if legal else -np.inf


@inner
def _score(
    scorer: Scorer, search: Search, nodes: np.ndarray, state: int, words: np.ndarray, row: int
) -> None:
    """Write a state's outputs to `search.scores[row]`, reusing those of states that look alike."""
    program, scratch, scores = scorer.program, search.scratch, search.scores[row]
    word, top = nodes[state].word, nodes[nodes[state].below].word
    pop = pop_transition(nodes, state)
    follow_links(program, nodes, state, scratch.found)
    # Rows of `known`: one for each s0 with this b0, then b0 alone, then whole states by hash.
    of_word = len(search.known) - _REMEMBERED - 1
    look = mix(mix(read_atoms(program, OF_STATE, nodes, words, scratch), top), 4 * word + pop) | 1
    of_state = of_word + 1 + (look >> 40) % _REMEMBERED
    if search.known_for[of_state] != look:
        for group in range(GROUPS):
            own = of_word if group == OF_WORD else top if group == OF_PAIR else of_state
            if group != OF_STATE:
                if search.known_for[own] == word:
                    continue
                read_atoms(program, group, nodes, words, scratch)
            search.known_for[own] = look if group == OF_STATE else word
            inherited = search.known[of_word if group == OF_PAIR else top]
            for output in range(OUTPUTS):
                search.known[own, output] = 0 if group == OF_WORD else inherited[output]
            join_atoms(program, group, scratch)
            keys = scratch.keys[program.groups[group, 1] : program.groups[group + 1, 1]]
            add_dense(scorer.weights, keys, search.known[own])
        renormalise(search.known[of_state], pop)
    for output in range(OUTPUTS):
        scores[output] = search.known[of_state, output]


@inner
def label_keys(
    program: Program, nodes: np.ndarray, state: int, arc: int, words: np.ndarray, scratch: Scratch
) -> None:
    """Write the features of an arc's label. Left and right arcs share none."""
    all_keys(program, nodes, state, words, scratch)
    for index in range(len(scratch.keys)):
        scratch.keys[index] ^= arc << 1


@inner
def _score_labels(
    scorer: Scorer, search: Search, nodes: np.ndarray, state: int, arc: int, words: np.ndarray
) -> None:
    """Write the log probability of each label for an arc."""
    label_keys(scorer.label_program, nodes, state, arc, words, search.label_scratch)
    score_sparse(scorer.label_weights, search.label_scratch.keys, search.label_scores)
    log_normalise(search.label_scores)


@inner
def revise(scorer: Scorer, search: Search, nodes: np.ndarray, size: int, words: np.ndarray) -> None:
    """Score the beam's states on the new word, and share out the beam's mass again."""
    for row in range(size):
        _score(scorer, search, nodes, search.beam[row], words, row)
        search.weights[row] = nodes[search.beam[row]].weight + search.scores[row, REVISION]
    log_normalise(search.weights[:size])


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
                if not closing and weight <= _floor(search.finished, finished):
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
                _score(scorer, search, nodes, state, words, 0)
            scores = search.scores[0 if depth else row]
            for transition in range(TRANSITIONS):
                after = weight + scores[transition]
                if after <= _floor(search.finished, finished):
                    continue
                labelled = scorer.label_count > 0 and SHIFT < transition < REDUCE
                if labelled:
                    _score_labels(scorer, search, nodes, state, transition, words)
                for choice in range(scorer.label_count if labelled else 1):
                    label = choice if labelled else NO_LABEL
                    total = after + search.label_scores[choice] if labelled else after
                    if transition < LEFT_ARC:
                        finished = _offer(
                            search.finished, finished, total, state, transition, label
                        )
                    elif total > _floor(search.finished, finished):
                        unfinished = _offer(
                            search.unfinished, unfinished, total, state, transition, label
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
