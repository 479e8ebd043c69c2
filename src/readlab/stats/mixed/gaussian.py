"""The REML criterion and the deviance of a linear mixed model, from cross-products alone."""

from functools import cached_property

import numpy as np

from readlab.errors import ReadlabError
from readlab.stats.mixed.cholesky import DenseCholesky
from readlab.stats.mixed.covariance import Marginal, Point, Slope
from readlab.stats.mixed.layout import Layout


class GaussianModel:
    def __init__(self, layout: Layout, y: np.ndarray, ml: bool) -> None:
        fixed, (rows, width) = layout.fixed, layout.fixed.shape
        self.effects, self.factorise, self.cross = layout.effects, layout.factorise, layout.zz
        self.ml = ml
        self.freedom = rows if ml else rows - width
        # Working on least-squares residuals keeps a large mean from cancelling digits.
        self.least_squares = fixed.T @ y / rows
        residuals = y - fixed @ self.least_squares
        if residuals @ residuals <= 1e-24 * (y @ y):
            raise ReadlabError("The fixed effects predict the response exactly.")
        # The residuals are the last column of X in these two.
        self.zx = np.column_stack([layout.zx, self.effects.transposed_times(residuals)])
        self.xx = np.empty((width + 1, width + 1))
        self.xx[:-1, :-1] = layout.xx
        self.xx[-1] = self.xx[:, -1] = np.append(residuals @ fixed, residuals @ residuals)
        self.initial_beta = np.empty(0)

    def at(self, point: Point, near: object = None) -> "GaussianState":
        return GaussianState(self, point)


class GaussianState:
    """The model at one covariance, with the fixed effects and residual variance profiled out."""

    def __init__(self, model: GaussianModel, point: Point) -> None:
        self.model, self.point = model, point
        self.marginal = Marginal(point, model.cross, model.factorise)
        reduced = self.marginal.reduce(model.zx)
        gram = model.xx - model.zx.T @ self.marginal.spread(reduced)
        precision = DenseCholesky(np.array(gram[:-1, :-1], order="F"))
        shift = precision.solve(gram[:-1, -1])
        self.squares = gram[-1, -1] - gram[-1, :-1] @ shift
        if not self.squares > 0:
            raise np.linalg.LinAlgError("No residual variance is left.")
        self.beta = model.least_squares + shift
        self.unscaled_covariance = precision.inverse()
        self.zx = reduced[:, :-1]
        self.scores = reduced[:, -1] - self.zx @ shift
        self.variance = self.squares / model.freedom
        self.criterion = float(
            self.marginal.cholesky.log_determinant
            + (0 if model.ml else precision.log_determinant)
            + model.freedom * (1 + np.log(2 * np.pi * self.variance))
        )

    @property
    def beta_covariance(self) -> np.ndarray:
        return self.variance * self.unscaled_covariance

    @cached_property
    def slope(self) -> Slope:
        effects = self.model.effects
        expected = self.marginal.traces()
        if not self.model.ml and len(self.beta):
            expected -= effects.level_sums(self.zx @ self.unscaled_covariance, self.zx)
        observed = effects.level_sums(self.scores, self.scores) / self.variance
        return Slope(expected, observed, np.empty(0))

    @cached_property
    def information(self) -> np.ndarray:
        """The average of the observed and expected Hessians, which needs no further traces."""
        directions = self.model.effects.directions(self.scores)
        on_fixed, on_scores = self.zx.T @ directions, self.scores @ directions
        gram = self.marginal.gram(directions) - on_fixed.T @ self.unscaled_covariance @ on_fixed
        return (gram - np.outer(on_scores, on_scores) / self.squares) / self.variance
