"""Left-to-right tagging of one column, with the parser's feature machinery."""

import numpy as np

from readlab.parser.model.compiled import entry
from readlab.parser.model.compiled.features import Program, Scratch, all_keys
from readlab.parser.model.compiled.states import NODE
from readlab.parser.model.compiled.weights import Sparse, largest, score_sparse

UNDECIDED = -1


@entry
def tagging_keys(
    program: Program, scratch: Scratch, tokens: np.ndarray, bounds: np.ndarray, keys: np.ndarray
) -> None:
    """Write each token's features."""
    nodes = np.zeros(1, NODE)
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        for token in range(first, last):
            nodes[0].word = token - first + 1
            all_keys(program, nodes, 0, tokens[first:last], scratch)
            for template, key in enumerate(scratch.keys):
                keys[token, template] = key


@entry
def tag_sentences(
    program: Program,
    weights: Sparse,
    scratch: Scratch,
    tokens: np.ndarray,
    bounds: np.ndarray,
    column: int,
    class_values: np.ndarray,
    choices: np.ndarray,
) -> None:
    """Choose a class wherever `choices` is UNDECIDED, and put its value in `tokens`' column."""
    nodes, scores = np.zeros(1, NODE), np.zeros(len(class_values))
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        for token in range(first, last):
            if choices[token] == UNDECIDED:
                nodes[0].word = token - first + 1
                all_keys(program, nodes, 0, tokens[first:last], scratch)
                score_sparse(weights, scratch.keys, scores)
                choices[token] = largest(scores)
                tokens[token, column] = class_values[choices[token]]
