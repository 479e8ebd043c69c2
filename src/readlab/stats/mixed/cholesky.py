"""Factorising I + B, where B has the pattern of Z'Z, for designs that are dense or small."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from readlab.errors import ReadlabError
from readlab.stats.mixed.effects import Blocks, Group, Pair, RandomEffects

MAX_DENSE = 15_000


class Cholesky(Protocol):
    log_determinant: float

    def solve(self, right: np.ndarray) -> np.ndarray: ...

    def inverse_blocks(self) -> Blocks:
        """The inverse, only where Z'Z has entries."""


Factoriser = Callable[[Blocks], Cholesky]


def check_dense_size(size: int) -> None:
    if size > MAX_DENSE:
        raise ReadlabError(
            f"The groups cross so densely that {size:,} random effects must be solved together; "
            f"the limit is {MAX_DENSE:,}. Use fewer slopes, or leave out a large group."
        )


class DenseCholesky:
    """A factor of the lower triangle of a matrix in column order, which it overwrites."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.lower, failed = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        self.log_determinant = 2 * float(np.log(self.lower.diagonal()).sum())

    def solve(self, right: np.ndarray) -> np.ndarray:
        return lapack.dpotrs(self.lower, right, lower=True)[0] if right.size else right

    def lower_inverse(self) -> np.ndarray:
        return lapack.dpotri(self.lower, lower=True)[0] if self.lower.size else self.lower

    def inverse(self) -> np.ndarray:
        lower = self.lower_inverse()
        inverse = lower + lower.T
        np.fill_diagonal(inverse, lower.diagonal())
        return inverse


class BorderedCholesky:
    """Eliminates the largest group, whose part is block diagonal, and treats the rest as dense."""

    def __init__(self, effects: RandomEffects, blocks: Blocks) -> None:
        self.effects = effects
        self.head = head = effects.groups[0]
        self.leading = head.effects.stop
        rest = effects.size - self.leading
        border, core = np.zeros((self.leading, rest)), np.zeros((rest, rest))
        for pair, block in zip(effects.pairs[1:], blocks[1:], strict=True):
            self._tiles(pair, border, core)[pair.first_levels, :, pair.second_levels] = block
        roots = np.linalg.cholesky(blocks[0] + np.eye(head.width))
        self.inverse_roots = np.linalg.inv(roots)
        self.border = self._each_level(self.inverse_roots, border)
        core -= self.border.T @ self.border
        core.flat[:: rest + 1] += 1
        self.core = DenseCholesky(core.T)
        pivots = roots.diagonal(axis1=1, axis2=2)
        self.log_determinant = 2 * float(np.log(pivots).sum()) + self.core.log_determinant

    def solve(self, right: np.ndarray) -> np.ndarray:
        matrix = right.reshape(len(right), -1)
        top = self._each_level(self.inverse_roots, matrix[: self.leading])
        bottom = self.core.solve(matrix[self.leading :] - self.border.T @ top)
        top = self._each_level(self.inverse_roots.mT, top - self.border @ bottom)
        return np.vstack([top, bottom]).reshape(right.shape)

    def inverse_blocks(self) -> Blocks:
        core = self.core.inverse()
        regression = self._each_level(-self.inverse_roots.mT, self.border)
        border = regression @ core
        head = self.inverse_roots.mT @ self.inverse_roots
        head += self.head.part(border) @ self.head.part(regression).mT
        return [head] + [
            self._tiles(pair, border, core)[pair.first_levels, :, pair.second_levels]
            for pair in self.effects.pairs[1:]
        ]

    def _each_level(self, matrices: np.ndarray, right: np.ndarray) -> np.ndarray:
        multiply = np.multiply if self.head.width == 1 else np.matmul
        return multiply(matrices, self.head.part(right)).reshape(right.shape)

    def _tiles(self, pair: Pair, border: np.ndarray, core: np.ndarray) -> np.ndarray:
        """A view of a pair's part, as levels × columns × levels × columns."""

        def place(group: Group) -> slice:
            return slice(group.effects.start - self.leading, group.effects.stop - self.leading)

        first, second = pair.first, pair.second
        rows = border if first is self.head else core[place(first)]
        return rows[:, place(second)].reshape(first.levels, first.width, second.levels, -1)
