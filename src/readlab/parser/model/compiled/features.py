"""Turn a state into feature keys: one 63-bit hash for each template and its values."""

from typing import NamedTuple

import numpy as np

from readlab.parser.model.compiled import constants, inner
from readlab.parser.model.compiled.states import NOTHING, ROOT

BELOW, HEAD, LDEP, RDEP, SIBLING, OPEN = range(6)
COLUMN, BETWEEN, LABEL, LEFTS, RIGHTS, DISTANCE, ATTACHED, WAITING, ROOTED = range(9)
# In a generative parser, what depends on a tag is read from the state, and not from the tokens.
TAGGED, TAGGED_BETWEEN = range(9, 11)
# Templates are grouped by what they read, so that states can share their scores.
OF_WORD, OF_PAIR, OF_STATE = constants(0, 3)
GROUPS = 3

# Stored models depend on these values, and on the arithmetic in `mix`.
_NO_WORD, _ROOT_WORD, _OUT_OF_SIGHT = -1, -2, -3
_MIX = 0x2545F4914F6CDD1D
_POSITIVE = 2**63 - 1


class Program(NamedTuple):
    """Templates as arrays. Address 0 is b0. Atom 0 is unused, and pads short templates."""

    links: np.ndarray  # for each address: a link, and the earlier address that it starts from
    atoms: np.ndarray  # for each atom: address, offset in words, kind, column
    terms: np.ndarray  # for each template: its atoms
    salts: np.ndarray  # for each template: its own hash, or 0 to switch it off
    groups: np.ndarray  # for each group and the end: its first atom and first template
    lookahead: int  # how many words after b0 can be seen; -1 hides b0 too
    analyses: np.ndarray  # in a generative parser, the columns of each entry of the vocabulary


class Scratch(NamedTuple):
    """Room for one state's nodes by address, atom values and keys."""

    found: np.ndarray
    values: np.ndarray
    keys: np.ndarray


def scratch_for(program: Program) -> Scratch:
    """Each thread needs its own."""
    return Scratch(*(np.zeros(len(part), np.int64) for part in program[:3]))


@inner
def follow_links(program: Program, nodes: np.ndarray, state: int, found: np.ndarray) -> None:
    """Find the node at each address."""
    found[0] = state
    for address in range(1, len(program.links)):
        link, index = program.links[address, 0], found[program.links[address, 1]]
        node = nodes[index]
        if link == BELOW:
            index = node.below
        elif link == HEAD:
            index = node.below if node.attached else NOTHING
        elif link == LDEP:
            index = node.ldep
        elif link == RDEP:
            index = node.rdep
        elif link == SIBLING:
            index = node.sibling
        else:
            index = node.below
            while nodes[index].attached and nodes[index].below != ROOT:
                index = nodes[index].below
        found[address] = index


@inner
def mix(digest: int, value: int) -> int:
    """A hash of one more value."""
    return (digest ^ (digest >> 29) ^ value) * _MIX


@inner
def _bucket(distance: int) -> int:
    size = abs(distance)
    size = size if size < 5 else 5 + (size > 6) + (size > 10) + (size > 20)
    return size if distance > 0 else -size


@inner
def read_atoms(
    program: Program, group: int, nodes: np.ndarray, words: np.ndarray, scratch: Scratch
) -> int:
    """Read a group's atoms, after `follow_links`, and return a hash of them all.

    `words` has a row for each of the sentence's words. No row past the look-ahead is read.
    """
    found, values, digest = scratch.found, scratch.values, 0
    current = nodes[found[0]].word
    in_sight = min(len(words), current + program.lookahead)
    for atom in range(program.groups[group, 0], program.groups[group + 1, 0]):
        node, kind = nodes[found[program.atoms[atom, 0]]], program.atoms[atom, 2]
        word, column = node.word + program.atoms[atom, 1], program.atoms[atom, 3]
        if node.word < 0:
            value = _NO_WORD
        elif kind == COLUMN and 0 < word <= in_sight:
            value = words[word - 1, column]
        elif kind == TAGGED and 0 < word <= in_sight:
            node = nodes[found[0]] if word > node.word else node
            while node.word > word:
                node = nodes[node.previous]
            value = program.analyses[node.analysis, column]
        elif kind == COLUMN or kind == TAGGED:  # noqa: SIM109
            value = _OUT_OF_SIGHT if word > 0 else _ROOT_WORD if word == 0 else _NO_WORD
        elif kind == BETWEEN:
            low, high = min(word, current), max(word, current)
            value = 0
            if high - low > 1:
                value = min(words[high - 2, column] - (words[low - 1, column] if low else 0), 3)
        elif kind == TAGGED_BETWEEN:
            value, node = 0, nodes[nodes[found[0]].previous]
            while node.word > word and value < 3:
                value += program.analyses[node.analysis, column]
                node = nodes[node.previous]
        elif kind == DISTANCE:
            value = 100 + _bucket(current - word)
        elif kind == LABEL:
            value = node.label + 1
        elif kind == ATTACHED:
            value = node.attached
        elif kind == ROOTED:
            value = node.rooted
        else:
            count = node.lefts if kind == LEFTS else node.rights if kind == RIGHTS else node.waiting
            value = min(count, 5)
        values[atom] = value
        digest = mix(digest, value)
    return digest


@inner
def join_atoms(program: Program, group: int, scratch: Scratch) -> None:
    """Write a group's keys to `scratch.keys`, after `read_atoms`."""
    for template in range(program.groups[group, 1], program.groups[group + 1, 1]):
        key = program.salts[template]
        for atom in program.terms[template]:
            if atom == 0:
                break
            key = mix(key, scratch.values[atom])
        scratch.keys[template] = (key & _POSITIVE) | 1 if program.salts[template] else 0


@inner
def all_keys(
    program: Program, nodes: np.ndarray, state: int, words: np.ndarray, scratch: Scratch
) -> None:
    """Write the keys of every template to `scratch.keys`."""
    follow_links(program, nodes, state, scratch.found)
    for group in range(np.int64(len(program.groups) - 1)):
        read_atoms(program, group, nodes, words, scratch)
        join_atoms(program, group, scratch)
