"""The covariance of the random effects, and coordinates in which to move it.

All terms share one block-diagonal matrix, Σ = Λ Λ', relative to the residual variance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from readlab.stats.mixed.cholesky import Factoriser
from readlab.stats.mixed.effects import Blocks, RandomEffects

# Too small to change a criterion, yet it keeps Λ invertible, so that the gradient in Σ is known
# at a zero variance, where the gradient in Λ vanishes.
_SMALLEST_SD = 1e-12
_ZERO_VARIANCE = 1e-6  # Relative to `RandomEffects.resolution`.


class Point:
    """Parameter values, and a chart of their surroundings.

    Λ is kept as principal axes times standard deviations, largest first. A step adds a lower
    triangle to those, so each chart is a pivoted Cholesky factor: it reaches the boundary without
    constraints, and has none of the false optima that a fixed order of pivots has there.
    `beta` holds the fixed effects where they cannot be profiled out; they end each vector.
    """

    def __init__(self, effects: RandomEffects, root: np.ndarray, beta: np.ndarray) -> None:
        self.effects = effects
        self.beta = beta
        self.axes, sds = np.eye(effects.width), np.abs(root.diagonal())
        for span in (placement.span for placement in effects.placements):
            if span.stop - span.start > 1:
                self.axes[span, span], sds[span], _ = np.linalg.svd(root[span, span])
        self.sds = np.maximum(sds, _SMALLEST_SD)
        self.root = self.axes * self.sds
        self.inverse_root = (self.axes / self.sds).T
        self.units = np.sqrt(self.sds**2 + effects.resolution)
        self.vanishing = self.sds**2 < _ZERO_VARIANCE * effects.resolution
        self.size = len(effects.parameters[0]) + len(beta)

    @property
    def coordinates(self) -> np.ndarray:
        """The free entries of Σ, then `beta`: the same in every chart."""
        return np.concatenate([(self.root @ self.root.T)[self.effects.parameters], self.beta])

    def root_after(self, step: np.ndarray) -> np.ndarray:
        a, b = self.effects.parameters
        triangle = np.diag(self.sds)
        triangle[a, b] += self.units[a] * step[: len(a)]
        return self.axes @ triangle

    def after(self, step: np.ndarray) -> "Point":
        beta = self.beta + step[self.size - len(self.beta) :]
        return Point(self.effects, self.root_after(step), beta)

    def gradient(self, slope: "Slope", step: np.ndarray | None = None) -> np.ndarray:
        """The gradient in this chart, from the slope here or at the end of `step`."""
        a, b = self.effects.parameters
        root = self.root if step is None else self.root_after(step)
        turned = self.axes.T @ slope.covariance @ root
        return np.concatenate([2 * self.units[a] * turned[a, b], slope.beta])

    def hessian(self, slope: "Slope", information: np.ndarray) -> np.ndarray:
        """The Hessian in this chart, from the one in `coordinates`."""
        a, b = self.effects.parameters
        rows, columns = self.axes[a], self.axes[b]
        jacobian = np.eye(self.size)
        outer = rows[:, a] * columns[:, b] + rows[:, b] * columns[:, a]
        jacobian[: len(a), : len(a)] = outer * self.units[a] * self.sds[b]
        hessian = jacobian.T @ information @ jacobian
        turned = self.axes.T @ slope.covariance @ self.axes * np.outer(self.units, self.units)
        hessian[: len(a), : len(a)] += 2 * turned[np.ix_(a, a)] * (b[:, None] == b)
        return hessian


@dataclass(frozen=True)
class Slope:
    """A criterion's gradient. The one in Σ is what the data should show less what they do."""

    expected: np.ndarray
    observed: np.ndarray
    beta: np.ndarray

    @cached_property
    def covariance(self) -> np.ndarray:
        return self.expected - self.observed

    def in_coordinates(self, effects: RandomEffects) -> np.ndarray:
        a, b = effects.parameters
        return np.concatenate([self.covariance[a, b] * (2 - (a == b)), self.beta])


class Marginal:
    """Products with the inverse of V = W⁻¹ + Z Σ Z', through the factor of I + Λ'Z'WZΛ."""

    def __init__(self, point: Point, cross: Blocks, factorise: Factoriser) -> None:
        self.point, self.effects, self.cross = point, point.effects, cross
        self.scaled = self.effects.sandwich(point.root, cross)
        self.cholesky = factorise(self.scaled)

    @cached_property
    def inverse(self) -> Blocks:
        return self.cholesky.inverse_blocks()

    def reduce(self, products: np.ndarray) -> np.ndarray:
        """Z'V⁻¹M from Z'WM."""
        solved = self.cholesky.solve(self.effects.each_level(self.point.root.T, products))
        return self.effects.each_level(self.point.inverse_root.T, solved)

    def spread(self, scores: np.ndarray) -> np.ndarray:
        """Σ times `scores`, level by level."""
        root = self.point.root
        return self.effects.each_level(root, self.effects.each_level(root.T, scores))

    def traces(self) -> np.ndarray:
        """The gradient of log det V in Σ: the diagonal blocks of Z'V⁻¹Z, summed over levels."""
        sums = self.effects.level_sums_of_product(self.scaled, self.inverse)
        traces = self.point.inverse_root.T @ sums @ self.point.inverse_root
        return (traces + traces.T) / 2

    def gram(self, directions: np.ndarray) -> np.ndarray:
        """D'Z'V⁻¹ZD."""
        gram = directions.T @ self.reduce(self.effects.blocks_times(self.cross, directions))
        return (gram + gram.T) / 2

    def conditional_covariance(self) -> Blocks:
        """The covariance of the effects given the data and the fixed effects."""
        return self.effects.sandwich(self.point.root.T, self.inverse)
