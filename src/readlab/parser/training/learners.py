"""Fit the parser's weights to token tables with gold trees."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from readlab.parser.model.compiled.features import Program, scratch_for
from readlab.parser.model.compiled.learning import derive, learn_derivations, learn_sentences
from readlab.parser.model.compiled.lowering import lower_sentences
from readlab.parser.model.compiled.scoring import OUTPUTS, new_search
from readlab.parser.model.compiled.weights import Dense, place
from readlab.parser.model.decoding import Parser
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.weights import DenseWeights, SparseWeights
from readlab.parser.model.words import WordModel
from readlab.parser.training.examples import Examples, as_examples
from readlab.parser.training.feature_set import FeatureSet
from readlab.parser.training.maxent import fit_classes, fit_transitions

log = logging.getLogger(__name__)

_TRAINING_BEAM = 8
_BATCH = 400
# Most features are met once or twice and weigh next to nothing. Dropping them saves gigabytes.
_SMALLEST_IN_TRAINING = 0.01
_SMALLEST_STORED = 0.08


def train_parser(
    tables: list[pd.DataFrame],
    lexicon: Lexicon,
    features: FeatureSet,
    labelled: bool,
    words: WordModel | None = None,
) -> tuple[Parser, Examples]:
    """Fit a parser to one or more annotations of a treebank. Also give what it learned from."""
    labels = sorted({label for table in tables for label in table["gold_label"].unique()})
    parser = Parser(
        features.templates,
        _GrowingTable(OUTPUTS).weights(),
        labels if labelled else [],
        features.label_templates,
        SparseWeights.empty(),
        features.lowering_templates,
        _GrowingTable(1).weights(),
        features.incremental,
        words,
    )
    examples = as_examples(tables, parser, lexicon)
    if labelled:
        decisions = _decisions(parser.scorer.label_program, examples, of_labels=True)
        parser = replace(parser, label_weights=fit_classes(*decisions, epochs=4))
    if parser.lowering_templates:
        parser = replace(parser, lowering_weights=_learn_lowering(parser, examples))
    if features.learner == "derivations":
        decisions = _decisions(parser.scorer.program, examples, of_labels=False)
        weights = fit_transitions(*decisions, features.inverse_penalty)
    else:
        weights = _learn_online(parser, examples, features)
    return replace(parser, weights=weights), examples


def _decisions(
    program: Program, examples: Examples, of_labels: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The features and the answer at each step of the gold derivations."""
    most = len(examples.heads) * (1 if of_labels else 2)
    keys, answers = np.zeros((most, len(program.salts)), np.int64), np.zeros(most, np.int64)
    count = derive(program, scratch_for(program), *examples[:4], of_labels, keys, answers)
    return keys[:count], answers[:count]


class _GrowingTable:
    """Dense weights under training, with AdaGrad's sums of squared slopes."""

    def __init__(self, outputs: int) -> None:
        self.dense = Dense(np.zeros(0, np.int64), np.zeros((0, outputs), np.float32))
        self.squares = self.dense.weights.copy()

    def _slots_from(self, least: float) -> np.ndarray:
        """The slots with a weight of at least this size, in the order of their keys."""
        weights = self.dense.weights.ravel()
        large = np.flatnonzero((weights >= least) | (weights <= -least))
        slots = pd.unique(large // self.dense.weights.shape[1])
        return slots[np.argsort(self.dense.keys[slots])]

    def make_room(self, room: int) -> None:
        if 2 * (np.count_nonzero(self.dense.keys) + room) > len(self.dense.keys):
            old = self._slots_from(_SMALLEST_IN_TRAINING)
            keys, new = place(self.dense.keys[old], 3 * room)
            weights, squares = np.zeros((2, len(keys), self.squares.shape[1]), np.float32)
            weights[new], squares[new] = self.dense.weights[old], self.squares[old]
            self.dense, self.squares = Dense(keys, weights), squares

    def weights(self, scale: float = 1.0) -> DenseWeights:
        slots = self._slots_from(_SMALLEST_STORED)
        return DenseWeights(self.dense.keys[slots], self.dense.weights[slots] * np.float32(scale))


def _batches(bounds: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Every sentence's first and last row, shuffled."""
    spans = random.permutation(np.column_stack([bounds[:-1], bounds[1:]]))
    for start in range(0, len(spans), _BATCH):
        yield spans[start : start + _BATCH]


def _learn_online(parser: Parser, examples: Examples, features: FeatureSet) -> DenseWeights:
    matrix, bounds, heads, labels, _ = examples
    table, random = _GrowingTable(OUTPUTS), np.random.default_rng(0)
    salts = parser.scorer.program.salts
    program = parser.scorer.program._replace(salts=salts.copy())
    search = new_search(parser.scorer, _TRAINING_BEAM)
    learn = learn_sentences if features.learner == "beam" else learn_derivations
    for epoch in range(features.epochs):
        log.info("Training the parser: pass %d of %d.", epoch + 1, features.epochs)
        for spans in _batches(bounds, random):
            table.make_room(int(np.diff(spans).sum()) * len(salts) // 4)
            scorer = parser.scorer._replace(program=program, weights=table.dense)
            active = salts * (random.random((len(spans), len(salts))) >= features.dropout)
            learn(
                scorer, search, table.squares, matrix, spans, heads, labels, active, features.rate
            )
    return table.weights(scale=1 - features.dropout)


def _learn_lowering(parser: Parser, examples: Examples) -> DenseWeights:
    matrix, bounds, heads, _, gold = examples
    table, random = _GrowingTable(1), np.random.default_rng(0)
    program = parser.lowering_program
    for _ in range(3):
        for spans in _batches(bounds, random):
            table.make_room(int(np.diff(spans).sum()) * len(program.salts))
            scratch = scratch_for(program)
            lower_sentences(
                program, table.dense, scratch, matrix, spans, heads, gold, table.squares, 0.1
            )
    return table.weights()
