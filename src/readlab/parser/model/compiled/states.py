"""Arc-eager states and transitions (Nivre 2008), with one root a sentence, and their oracle.

States share their history. Everything is a node that is never changed once others point to it: a
word with links to the node below it on the stack and to its outermost dependents. A state is the
node of the buffer's first word, b0. Words count from 1, and ROOT is word 0.
"""

import math
from typing import NamedTuple

import numpy as np

from readlab.parser.model.compiled import constants, entry, inner

SHIFT, RIGHT_ARC, LEFT_ARC, REDUCE = constants(0, 4)
TRANSITIONS = 4
NOTHING, ROOT, FIRST_STATE = constants(0, 3)
(NO_LABEL,) = constants(-1, 0)

NODE = np.dtype(
    [
        ("word", np.int32),
        ("label", np.int32),
        ("attached", np.int32),  # 1 if the node below is its head
        ("below", np.uint32),
        ("ldep", np.uint32),
        ("rdep", np.uint32),
        ("sibling", np.uint32),  # the next dependent of its head, toward the head
        ("lefts", np.int32),
        ("rights", np.int32),
        ("depth", np.int32),  # words below it
        ("waiting", np.int32),  # words below it that have no head
        ("rooted", np.int32),  # 1 if the sentence's root is below it
        ("errors", np.int32),  # gold arcs lost, in training
        ("previous", np.uint32),  # the word before it, as that was pushed
        ("analysis", np.int32),  # in a generative parser, its entry in the vocabulary
        ("fan", np.int32),  # words up to this one that have its tag
        ("weight", np.float64),  # log probability, relative to the last word's beam
        ("clock", np.float64),  # ms since the sentence began; on the stack, when it was pushed
        ("elapsed", np.float64),  # ms spent on the current word
        ("latency", np.float64),  # the part of `elapsed` that went on retrievals
    ],
    align=True,
)


class Timing(NamedTuple):
    """ACT-R's times in ms. A retrieval takes `scale * age ** decay * fan`."""

    scale: float
    decay: float
    production: float
    reading: float


UNTIMED = Timing(0.0, 0.5, 0.0, 0.0)


@inner
def start(nodes: np.ndarray) -> None:
    """Put ROOT on the stack and word 1 in the buffer. `nodes[NOTHING]` must be all zeros."""
    nodes[NOTHING].word, nodes[NOTHING].label = -1, NO_LABEL
    nodes[ROOT] = nodes[NOTHING]
    nodes[ROOT].word = 0
    nodes[FIRST_STATE] = nodes[NOTHING]
    nodes[FIRST_STATE].word, nodes[FIRST_STATE].below = 1, ROOT


@inner
def pop_transition(nodes: np.ndarray, state: int) -> int:
    """Which of LEFT_ARC and REDUCE is legal, or -1. SHIFT and RIGHT_ARC always are.

    The sentence's root is never reduced, so that ROOT gets no second dependent.
    """
    top = nodes[nodes[state].below]
    if top.word == 0 or (top.attached and top.below == ROOT):
        return -1
    return REDUCE if top.attached else LEFT_ARC


@inner
def apply(nodes: np.ndarray, free: int, state: int, transition: int, label: int) -> int:
    """The state after a legal transition. It and one more node are written from `free` on."""
    old, top = nodes[state], nodes[nodes[state].below]
    nodes[free + 1] = old
    made, new = nodes[free], nodes[free + 1]
    if transition == LEFT_ARC:
        nodes[free] = top
        made.label, made.sibling, made.below = label, old.ldep, NOTHING
        new.below, new.ldep, new.lefts = top.below, free, old.lefts + 1
        new.depth, new.waiting = old.depth - 1, old.waiting - 1
    elif transition == REDUCE:
        nodes[free] = nodes[top.below]
        made.rdep, made.rights = old.below, made.rights + 1
        new.below, new.depth = free, old.depth - 1
    else:
        nodes[free] = old
        new.word, new.below, new.ldep, new.lefts = old.word + 1, free, NOTHING, 0
        new.depth, new.previous = old.depth + 1, free
        if transition == RIGHT_ARC:
            made.attached, made.label, made.sibling = 1, label, top.rdep
            new.rooted |= top.word == 0
        else:
            new.waiting += 1
    return free + 1


@inner
def spend_time(nodes: np.ndarray, state: int, new: int, transition: int, timing: Timing) -> None:
    """Advance the clock of the state `new`, which `transition` has just made from `state`."""
    step = timing.production + timing.reading
    time, latency = (timing.production if transition == REDUCE else step), 0.0
    if transition == LEFT_ARC or transition == RIGHT_ARC:  # noqa: SIM109
        age = nodes[state].clock - nodes[nodes[state].below].clock + step
        decayed = math.sqrt(age) if timing.decay == 0.5 else age**timing.decay
        latency = timing.scale * decayed * nodes[state].fan
        time += timing.production + latency
    nodes[new].clock += time
    nodes[new].elapsed += time
    nodes[new].latency += latency
    if transition <= RIGHT_ARC:
        nodes[nodes[new].below].clock = nodes[new].clock


@inner
def lost_arcs(nodes: np.ndarray, state: int, transition: int, gold: np.ndarray) -> int:
    """How many gold arcs a legal transition puts out of reach (Goldberg and Nivre 2012).

    `gold[i - 1]` is the head of word i, in a projective tree with one root.
    """
    word, top = nodes[state].word, nodes[nodes[state].below].word
    lost = 0
    if transition >= LEFT_ARC:
        for later in range(word, len(gold) + 1):
            lost += gold[later - 1] == top
        return lost + (transition == LEFT_ARC and gold[top - 1] > word)
    head = gold[word - 1]
    reachable = head == 0 and not nodes[state].rooted
    node = nodes[state].below
    while node != ROOT:
        reachable |= nodes[node].word == head
        lost += not nodes[node].attached and gold[nodes[node].word - 1] == word
        node = nodes[node].below
    if transition == SHIFT:
        return lost + reachable
    if top == 0:
        for later in range(word + 1, len(gold) + 1):
            lost += gold[later - 1] == 0
    return lost + (head != top and (reachable or head > word))


@inner
def oracle(nodes: np.ndarray, state: int, gold: np.ndarray) -> int:
    """The transition that loses fewest arcs. Of equals, REDUCE comes last."""
    best, least = SHIFT, lost_arcs(nodes, state, SHIFT, gold)
    for transition in range(RIGHT_ARC, TRANSITIONS):
        if transition == RIGHT_ARC or transition == pop_transition(nodes, state):
            lost = lost_arcs(nodes, state, transition, gold)
            if lost < least:
                best, least = transition, lost
    return best


@inner
def read_tree(
    nodes: np.ndarray, state: int, heads: np.ndarray, labels: np.ndarray, todo: np.ndarray
) -> None:
    """Write a final state's tree. A word still without a head takes the word below it."""
    count, node = 0, nodes[state].below
    while node != ROOT:
        heads[nodes[node].word - 1] = nodes[nodes[node].below].word
        todo[count] = node
        count, node = count + 1, nodes[node].below
    while count:
        count -= 1
        parent = nodes[todo[count]]
        labels[parent.word - 1] = parent.label
        for child in (parent.ldep, parent.rdep):
            while child != NOTHING:
                heads[nodes[child].word - 1] = parent.word
                todo[count] = child
                count, child = count + 1, nodes[child].sibling


@entry
def compact(nodes: np.ndarray, used: int, beam: np.ndarray, spare: int) -> tuple[np.ndarray, int]:
    """Copy the nodes that `beam` can reach, and renumber it. Links only point to older nodes."""
    moved = np.zeros(used, np.int32)
    for state in beam:
        moved[state] = 1
    count = 0
    for index in range(used - 1, -1, -1):
        if moved[index] or index <= ROOT:
            node = nodes[index]
            moved[index] = moved[node.below] = moved[node.sibling] = 1
            moved[node.ldep] = moved[node.rdep] = moved[node.previous] = 1
            count += 1
    kept, count = np.empty(2 * count + spare, NODE), 0
    for index in range(used):
        if moved[index]:
            kept[count], moved[index] = nodes[index], count
            node = kept[count]
            node.below, node.sibling = moved[node.below], moved[node.sibling]
            node.ldep, node.rdep = moved[node.ldep], moved[node.rdep]
            node.previous = moved[node.previous]
            count += 1
    for place, state in enumerate(beam):
        beam[place] = moved[state]
    return kept, count
