"""MaxEnt weights as a model stores them, and their hash tables."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from readlab.parser.model.compiled.weights import Dense, Sparse, place


@dataclass(frozen=True)
class DenseWeights:
    """Sorted feature keys, each with a row of weights."""

    keys: np.ndarray
    weights: np.ndarray

    @cached_property
    def table(self) -> Dense:
        keys, slots = place(self.keys)
        weights = np.zeros((len(keys), self.weights.shape[1]), np.float32)
        weights[slots] = self.weights
        return Dense(keys, weights)

    def check(self, outputs: int) -> None:
        """Raise ValueError unless compiled code can index these arrays safely."""
        if self.weights.shape != (len(self.keys), outputs):
            raise ValueError("the weights do not fit their keys")


@dataclass(frozen=True)
class SparseWeights:
    """Sorted feature keys, each with `counts` entries in `classes` and `weights`."""

    keys: np.ndarray
    counts: np.ndarray
    classes: np.ndarray
    weights: np.ndarray

    @classmethod
    def empty(cls) -> Self:
        """Weights that give every class the score 0."""
        return cls(*(np.zeros(0, kind) for kind in ("i8", "i2", "i2", "f4")))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """One table of several whose keys all differ."""
        keys, counts, classes, weights = (
            np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)
        )
        order, entries = np.argsort(keys), np.argsort(np.repeat(keys, counts), kind="stable")
        return cls(keys[order], counts[order], classes[entries], weights[entries])

    @cached_property
    def table(self) -> Sparse:
        """A feature with many of the classes gets zeros for the rest, as that adds up quicker."""
        ends = np.cumsum(self.counts, dtype=np.int64)
        widths = self.classes[ends - 1].astype(np.int64) + 1
        filled = (self.counts > 2) & (widths <= 4 * self.counts.astype(np.int64))
        counts = np.where(filled, widths, self.counts)
        starts = np.cumsum(counts) - counts
        places = np.where(np.repeat(filled, self.counts), self.classes, _ranks(self.counts))
        places += np.repeat(starts, self.counts)
        classes, weights = _ranks(counts).astype(np.int16), np.zeros(counts.sum(), np.float32)
        classes[places], weights[places] = self.classes, self.weights
        keys, slots = place(self.keys)
        spans = np.zeros((len(keys), 2), np.int32)
        spans[slots, 0], spans[slots, 1] = starts, starts + counts
        return Sparse(keys, spans, classes, weights)

    def check(self, class_count: int) -> None:
        """Raise ValueError unless compiled code can index these arrays safely."""
        whole = self.counts.clip(min=0).sum() == len(self.classes) == len(self.weights)
        known = np.all((self.classes >= 0) & (self.classes < class_count))
        if not (whole and known and len(self.keys) == len(self.counts)):
            raise ValueError("the weights do not fit their keys or classes")


def _ranks(counts: np.ndarray) -> np.ndarray:
    """The numbers from 0 up to each count, one run after the other."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
