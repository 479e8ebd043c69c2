"""Restore non-projective arcs in a finished tree: move a word down from its head (a MaxEnt choice).

Templates see the word as b0, a candidate head as s0, and the word's present head as s1.
"""

import math

import numpy as np

from readlab.parser.model.compiled import entry, inner
from readlab.parser.model.compiled.features import Program, Scratch, all_keys
from readlab.parser.model.compiled.states import NO_LABEL, NODE, NOTHING, ROOT
from readlab.parser.model.compiled.weights import (
    Dense,
    largest,
    learn_dense,
    log_normalise,
    sum_dense,
)

_DEEPEST = 3
_MOST_CANDIDATES = 40
_PROBES = 3


@inner
def _build(nodes: np.ndarray, heads: np.ndarray) -> None:
    """Node `ROOT + i` is word i, with its head below it."""
    nodes[NOTHING].word = -1
    for distance_order in range(2 * len(heads)):
        # Right dependents from left to right, then left ones from right to left: outermost last.
        rightward = distance_order < len(heads)
        word = distance_order + 1 if rightward else 2 * len(heads) - distance_order
        node, head = nodes[ROOT + word], nodes[ROOT + heads[word - 1]]
        node.word, node.attached, node.below, node.label = word, 1, ROOT + heads[word - 1], NO_LABEL
        if rightward and heads[word - 1] < word:
            node.sibling, head.rdep, head.rights = head.rdep, ROOT + word, head.rights + 1
        elif not rightward and heads[word - 1] > word:
            node.sibling, head.ldep, head.lefts = head.ldep, ROOT + word, head.lefts + 1


@inner
def _candidates(nodes: np.ndarray, word: int, found: np.ndarray) -> int:
    """The word's head, then its near descendants outside the word's own subtree."""
    found[0] = nodes[ROOT + word].below
    begin, count = 0, 1
    for _ in range(_DEEPEST):
        end = count
        for parent in found[begin:end]:
            for child in (nodes[parent].ldep, nodes[parent].rdep):
                while child != NOTHING and count < len(found):
                    if child != ROOT + word:
                        found[count] = child
                        count += 1
                    child = nodes[child].sibling
        begin = end
    return count


@inner
def _would_cross(heads: np.ndarray, word: int, head: int) -> bool:
    low, high = min(word, head), max(word, head)
    for other in range(1, len(heads) + 1):
        above = heads[other - 1]
        inside, outside = low < other < high, other < low or other > high
        if (inside and not low <= above <= high) or (outside and low < above < high):
            return True
    return False


@inner
def _keys(
    program: Program, nodes: np.ndarray, word: int, head: int, words: np.ndarray, scratch: Scratch
) -> None:
    present, candidate, probe = len(nodes) - 3, len(nodes) - 2, len(nodes) - 1
    nodes[present], nodes[candidate] = nodes[nodes[ROOT + word].below], nodes[head]
    nodes[probe] = nodes[ROOT + word]
    nodes[candidate].below, nodes[probe].below = present, candidate
    # For these templates `attached` tells whether the candidate is a dependent of the present head.
    nodes[candidate].attached = nodes[head].below == nodes[ROOT + word].below
    all_keys(program, nodes, probe, words, scratch)
    for index in range(len(scratch.keys)):
        scratch.keys[index] ^= (head == nodes[ROOT + word].below) << 1


@entry
def lower_sentences(
    program: Program,
    weights: Dense,
    scratch: Scratch,
    tokens: np.ndarray,
    spans: np.ndarray,
    heads: np.ndarray,
    gold: np.ndarray,
    squares: np.ndarray,
    rate: float,
) -> None:
    """Lower words in the projective trees `heads`. If there is `gold`, learn from it instead."""
    found, scores = np.zeros(_MOST_CANDIDATES, np.int64), np.zeros(_MOST_CANDIDATES)
    for sentence in range(len(spans)):
        first, last = spans[sentence, 0], spans[sentence, 1]
        words, tree = tokens[first:last], heads[first:last]
        nodes = np.zeros(ROOT + 1 + len(words) + _PROBES, NODE)
        _build(nodes, tree)
        for word in range(1, len(words) + 1):
            if tree[word - 1] == 0:
                continue
            count, answer = 0, 0
            for index in range(_candidates(nodes, word, found)):
                head = found[index]
                if index == 0 or _would_cross(tree, word, head - ROOT):
                    if len(gold) and gold[first + word - 1] == head - ROOT:
                        answer = count
                    found[count] = head
                    count += 1
            if count == 1:
                continue
            for index in range(count):
                _keys(program, nodes, word, found[index], words, scratch)
                scores[index] = sum_dense(weights, scratch.keys)
            if not len(gold):
                ancestor = head = found[largest(scores[:count])] - ROOT
                while ancestor != 0 and ancestor != word:
                    ancestor = tree[ancestor - 1]
                if ancestor == 0:  # Else an earlier move has put the candidate under the word.
                    tree[word - 1] = head
                continue
            log_normalise(scores[:count])
            for index in range(count):
                scores[index] = (index == answer) - math.exp(scores[index])
                if abs(scores[index]) > 0.01:
                    _keys(program, nodes, word, found[index], words, scratch)
                    learn_dense(weights, squares, scratch.keys, scores[index : index + 1], rate)
