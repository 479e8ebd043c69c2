"""The probabilities of a state's transitions and labels, and the memory that a search uses."""

import math
from typing import NamedTuple

import numpy as np

from readlab.parser.model.compiled import inner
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
from readlab.parser.model.compiled.moves import MOVE
from readlab.parser.model.compiled.states import (
    RIGHT_ARC,
    SHIFT,
    TRANSITIONS,
    pop_transition,
)
from readlab.parser.model.compiled.weights import (
    Dense,
    Sparse,
    add_dense,
    log_normalise,
    score_sparse,
)

# After the four transitions' scores comes that of the state itself, given the new word.
REVISION = TRANSITIONS
OUTPUTS = TRANSITIONS + 1
# Labels multiply the unfinished states. Without them there are never more than k at one depth.
UNFINISHED_PER_K = 10
_REMEMBERED = 256


class Scorer(NamedTuple):
    """The models of transitions and of an arc's label. An unlabelled one has no label classes."""

    program: Program
    weights: Dense
    label_program: Program
    label_weights: Sparse
    label_count: int


class Search(NamedTuple):
    """One thread's working memory."""

    beam: np.ndarray  # the surviving states
    weights: np.ndarray  # their log shares, once revised for the new word
    scores: np.ndarray  # their outputs
    finished: np.ndarray  # heap of moves that finish the word
    unfinished: np.ndarray  # heap of moves that pop the stack
    level: np.ndarray  # the unfinished moves of one depth
    known: np.ndarray  # for each group of templates, sums that other states may share
    known_for: np.ndarray  # what each of those rows is for
    label_scores: np.ndarray
    scratch: Scratch
    label_scratch: Scratch


def new_search(scorer: Scorer, k: int) -> Search:
    """Working memory for a beam of `k` states."""
    unfinished = k * UNFINISHED_PER_K if scorer.label_count else k
    return Search(
        np.zeros(k, np.int64),
        np.zeros(k),
        np.zeros((k, OUTPUTS)),
        np.zeros(k, MOVE),
        np.zeros(unfinished, MOVE),
        np.zeros(unfinished, MOVE),
        np.zeros((GROUPS * _REMEMBERED, OUTPUTS)),
        np.zeros(GROUPS * _REMEMBERED, np.int64),
        np.zeros(max(scorer.label_count, 1)),
        scratch_for(scorer.program),
        scratch_for(scorer.label_program),
    )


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
def _known_row(group: int, look: int) -> int:
    return group * _REMEMBERED + (look >> 40) % _REMEMBERED


@inner
def score_state(
    scorer: Scorer, search: Search, nodes: np.ndarray, state: int, words: np.ndarray, row: int
) -> None:
    """Write a state's outputs to `search.scores[row]`, reusing those of states that look alike."""
    program, scratch, scores = scorer.program, search.scratch, search.scores[row]
    word, top = nodes[state].word, nodes[nodes[state].below].word
    pop = pop_transition(nodes, state)
    follow_links(program, nodes, state, scratch.found)
    # What each group's sum depends on: b0; b0 and s0; and all that the templates read.
    of_word = mix(mix(0, word), nodes[state].analysis)
    of_pair = mix(mix(of_word, top), nodes[nodes[state].below].analysis)
    whole = mix(mix(of_pair, read_atoms(program, OF_STATE, nodes, words, scratch)), pop)
    of_state = _known_row(OF_STATE, whole)
    if search.known_for[of_state] != whole | 1:
        own = 0
        for group in range(GROUPS):
            look = of_word if group == OF_WORD else of_pair if group == OF_PAIR else whole
            inherited, own = search.known[own], _known_row(group, look)
            if search.known_for[own] == look | 1:
                continue
            if group != OF_STATE:
                read_atoms(program, group, nodes, words, scratch)
            search.known_for[own] = look | 1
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
def score_labels(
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
        score_state(scorer, search, nodes, search.beam[row], words, row)
        search.weights[row] = nodes[search.beam[row]].weight + search.scores[row, REVISION]
    log_normalise(search.weights[:size])
