"""MaxEnt weights in hash tables. A key that training never saw scores exactly nothing."""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import int64, void
from numba.extending import intrinsic

from readlab.parser.model.compiled import entry, inner

# Probing never wraps around: it runs on into spare slots, of which the last stays empty.
SPARE_SLOTS = 128
STARTING_SQUARES = 0.1


class Dense(NamedTuple):
    """A weight for every feature and output. An empty slot has key 0 and zero weights."""

    keys: np.ndarray
    weights: np.ndarray


class Sparse(NamedTuple):
    """Weights only for some of the classes, which each feature lists in ascending order."""

    keys: np.ndarray
    spans: np.ndarray  # for each slot: where its entries begin and end
    classes: np.ndarray
    weights: np.ndarray


def place(keys: np.ndarray, room: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A table for sorted, distinct `keys` and `room` more, and the slot of each key."""
    size = 3 * len(keys) + 2 * room
    order = np.arange(len(keys))
    slots = np.maximum.accumulate((((keys >> 31) * size) >> 32) - order) + order
    table = np.zeros(size + SPARE_SLOTS, np.int64)
    table[:-1][slots] = keys
    return table, slots


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Ask the processor to start loading an address, so that many slow loads overlap."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])

    return void(int64), generate


@inner
def _expect(array: np.ndarray, row: np.integer) -> None:
    address = np.int64(array.ctypes.data) + np.int64(row) * array.strides[0]
    _prefetch(address)  # type: ignore[call-arg]


@inner
def _home(table: np.ndarray, key: int) -> np.uint64:
    return np.uint64(((key >> 31) * (len(table) - SPARE_SLOTS)) >> 32)


@inner
def find(table: np.ndarray, key: int) -> np.uint64:
    """The slot that holds `key`, or else the empty one where it belongs."""
    slot = _home(table, key)
    while min(table[slot] ^ key, table[slot]):  # One branch, which is far easier to predict.
        slot += np.uint64(1)
    return slot


@inner
def add_dense(model: Dense, keys: np.ndarray, scores: np.ndarray) -> None:
    """Add the features' weights to the five `scores`, which are summed in registers."""
    for key in keys:
        _expect(model.keys, _home(model.keys, key))
        _expect(model.weights, _home(model.keys, key))
    a = b = c = d = e = np.float32(0)
    for key in keys:
        row = model.weights[find(model.keys, key)]
        a, b, c, d, e = a + row[0], b + row[1], c + row[2], d + row[3], e + row[4]
    for output, total in enumerate((a, b, c, d, e)):
        scores[output] += total


@inner
def sum_dense(model: Dense, keys: np.ndarray) -> float:
    """The sum of the features' weights, in a model with one output."""
    for key in keys:
        _expect(model.keys, _home(model.keys, key))
    total = 0.0
    for key in keys:
        total += model.weights[find(model.keys, key), 0]
    return total


@inner
def learn_dense(
    model: Dense, squares: np.ndarray, keys: np.ndarray, slopes: np.ndarray, rate: float
) -> None:
    """One AdaGrad step up `slopes`, adding new features. The table must have room for them."""
    for key in keys:
        slot = find(model.keys, key)
        if key == 0 or slot == len(model.keys) - 1:
            continue
        model.keys[slot] = key
        for output, slope in enumerate(slopes):
            if slope != 0:
                squares[slot, output] += slope * slope
                step = rate / math.sqrt(STARTING_SQUARES + squares[slot, output])
                model.weights[slot, output] += step * slope


@inner
def score_sparse(model: Sparse, keys: np.ndarray, scores: np.ndarray) -> None:
    """Set `scores` to the sum of the features' weights for each class."""
    for key in keys:
        _expect(model.keys, _home(model.keys, key))
        _expect(model.spans, _home(model.keys, key))
    for index in range(len(scores)):
        scores[index] = 0
    for key in keys:
        first = model.spans[find(model.keys, key), 0]
        _expect(model.classes, first)
        _expect(model.weights, first)
    for key in keys:
        slot = find(model.keys, key)
        first, last = np.uint64(model.spans[slot, 0]), np.uint64(model.spans[slot, 1])
        if first < last and model.classes[last - np.uint64(1)] + 1 == last - first:
            # No class is skipped, so the processor can add several weights at once.
            for index in range(last - first):
                scores[index] += model.weights[first + index]
        else:
            for index in range(first, last):
                scores[np.uint64(model.classes[index])] += model.weights[index]


@inner
def largest(scores: np.ndarray) -> int:
    """The place of the first of the largest scores."""
    best = 0
    for index in range(1, len(scores)):
        if scores[index] > scores[best]:
            best = index
    return best


@inner
def log_normalise(scores: np.ndarray) -> float:
    """Turn scores into log probabilities, and return the log of the mass that they had."""
    top, total = scores[largest(scores)], 0.0
    for score in scores:
        total += math.exp(score - top)
    mass = top + math.log(total)
    for index in range(len(scores)):
        scores[index] -= mass
    return mass


@entry
def sparse_epoch(
    features: np.ndarray,
    answers: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    classes: np.ndarray,
    parameters: np.ndarray,
    penalties: np.ndarray,
    rate: float,
    priors: np.ndarray,
    spans: np.ndarray,
) -> None:
    """One AdaGrad pass of multinomial logistic regression over the examples in `order`.

    `parameters` has each entry's weight and sum of squared slopes. `penalties` has each
    feature's share of the L2 penalty for one occurrence. An example's scores start from the
    log `priors` of its classes, and its row of `spans` has their first place and their number.
    """
    room = np.zeros(len(priors), np.float32)
    for example in order:
        first, class_count = spans[example, 0], spans[example, 1]
        shares = room[:class_count]
        for index in range(class_count):
            shares[index] = priors[first + index]
        for feature in features[example]:
            for index in range(starts[feature], starts[feature + 1]):
                shares[classes[index]] += parameters[index, 0]
        top, total = shares[largest(shares)], np.float32(0)
        for index in range(class_count):
            shares[index] = math.exp(shares[index] - top) if shares[index] > top - 12 else 0
            total += shares[index]
        if shares[answers[example]] > 0.999 * total:
            continue
        for index in range(class_count):
            shares[index] /= total
        shares[answers[example]] -= 1
        for feature in features[example]:
            for index in range(starts[feature], starts[feature + 1]):
                if shares[classes[index]] != 0:
                    slope = shares[classes[index]] + penalties[feature] * parameters[index, 0]
                    parameters[index, 1] += slope * slope
                    step = rate / math.sqrt(STARTING_SQUARES + parameters[index, 1])
                    parameters[index, 0] -= step * slope
