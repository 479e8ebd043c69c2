"""The Laplace approximation to the deviance of a logistic mixed model."""

from functools import cached_property

import numpy as np
from scipy.special import expit, gammaln

from readlab.stats.mixed.covariance import Marginal, Point, Slope
from readlab.stats.mixed.layout import Layout

_MAX_STEPS = 100
_MODE_TOLERANCE = 1e-10  # On the log-odds scale.


def log_kernel(successes: np.ndarray, trials: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Each row's binomial log-likelihood, less the log of the binomial coefficients."""
    softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return successes * log_odds - trials * softplus


def log_coefficients(successes: np.ndarray, trials: np.ndarray) -> np.ndarray:
    failures = trials - successes
    return gammaln(trials + 1) - gammaln(successes + 1) - gammaln(failures + 1)


class BinomialModel:
    ml = True

    def __init__(
        self,
        layout: Layout,
        successes: np.ndarray,
        trials: np.ndarray,
        offset: np.ndarray | float = 0,
    ) -> None:
        self.effects, self.factorise, self.fixed = layout.effects, layout.factorise, layout.fixed
        self.successes, self.trials, self.offset = successes, trials, offset
        self.constant = float(log_coefficients(successes, trials).sum())
        # One scoring step of plain logistic regression, from the overall rate.
        rate = successes.sum() / trials.sum()
        working = np.log(rate / (1 - rate)) + (successes / trials - rate) / (rate * (1 - rate))
        self.initial_beta = (working - offset) @ self.fixed / len(working)

    def at(self, point: Point, near: "BinomialState | None" = None) -> "BinomialState":
        return BinomialState(self, point, near)


class BinomialState:
    """The model at one covariance and one set of fixed effects, with the effects at their mode."""

    variance = 1.0

    def __init__(self, model: BinomialModel, point: Point, near: "BinomialState | None") -> None:
        self.model, self.point, self.beta = model, point, point.beta
        effects, offset = model.effects, model.fixed @ point.beta + model.offset
        spherical = np.zeros(effects.size) if near is None else near.predict_mode(point)
        log_odds = offset + effects.times(effects.each_level(point.root, spherical))
        penalised = self._penalised(log_odds, spherical)
        for _ in range(_MAX_STEPS):
            self._linearise(log_odds)
            pull = effects.each_level(point.root.T, self.scores) - spherical
            step = self.marginal.cholesky.solve(pull)
            change = effects.times(effects.each_level(point.root, step))
            if np.abs(change).max() < _MODE_TOLERANCE:
                break
            limit = penalised + 1e-12 * abs(penalised)
            while (penalised := self._penalised(log_odds + change, spherical + step)) > limit:
                step, change = step / 2, change / 2
            log_odds, spherical = log_odds + change, spherical + step
        else:
            raise np.linalg.LinAlgError("The random effects have no mode.")
        self.criterion = penalised + self.marginal.cholesky.log_determinant - 2 * model.constant

    def _penalised(self, log_odds: np.ndarray, spherical: np.ndarray) -> float:
        fit = log_kernel(self.model.successes, self.model.trials, log_odds)
        return float(spherical @ spherical - 2 * fit.sum())

    def _linearise(self, log_odds: np.ndarray) -> None:
        model = self.model
        self.probabilities = expit(log_odds)
        expected = model.trials * self.probabilities
        self.weights = expected * (1 - self.probabilities)
        self.residuals = model.successes - expected
        self.scores = model.effects.transposed_times(self.residuals)
        cross = model.effects.cross_products(self.weights)
        self.marginal = Marginal(self.point, cross, model.factorise)

    def predict_mode(self, point: Point) -> np.ndarray:
        """The spherical mode at another point, under this state's quadratic approximation."""
        effects, there = (
            self.model.effects,
            Marginal(point, self.marginal.cross, self.model.factorise),
        )
        shift = self.model.fixed @ (self.beta - point.beta)
        working = self.weights * (effects.times(self.marginal.spread(self.scores)) + shift)
        products = self.scores + effects.transposed_times(working)
        return there.cholesky.solve(effects.each_level(point.root.T, products))

    @cached_property
    def slope(self) -> Slope:
        model, effects, marginal = self.model, self.model.effects, self.marginal
        # The determinant also depends on the parameters through the weights at the mode.
        leverage = effects.row_forms(marginal.conditional_covariance())
        direct = leverage * self.weights * (1 - 2 * self.probabilities)
        reduced = marginal.reduce(effects.transposed_times(direct))
        total = direct - self.weights * effects.times(marginal.spread(reduced))
        through_weights = effects.level_sums(reduced, self.scores)
        return Slope(
            marginal.traces() + (through_weights + through_weights.T) / 2,
            effects.level_sums(self.scores, self.scores),
            (total - 2 * self.residuals) @ model.fixed,
        )

    @cached_property
    def information(self) -> np.ndarray:
        """The average information of the working linear model."""
        effects, marginal = self.model.effects, self.marginal
        directions = effects.directions(self.scores)
        if not len(self.beta):
            return marginal.gram(directions)
        weighted = self.model.fixed * self.weights[:, None]
        products = effects.transposed_times(weighted)
        reduced = marginal.reduce(products)
        precision = self.model.fixed.T @ weighted - products.T @ marginal.spread(reduced)
        mixed = reduced.T @ directions
        corner = marginal.gram(directions) + mixed.T @ np.linalg.pinv(precision) @ mixed
        return np.block([[corner, 2 * mixed.T], [2 * mixed, 2 * precision]])
