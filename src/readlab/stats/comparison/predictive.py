"""The likelihood of new rows under a fitted model."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from readlab.errors import ReadlabError
from readlab.stats.formula.design import Design
from readlab.stats.mixed.binomial import log_coefficients, log_kernel
from readlab.stats.mixed.estimates import on_one_thread
from readlab.stats.mixed.result import Fit


@on_one_thread
def log_predictive(fit: Fit, new: Design, units: np.ndarray) -> np.ndarray:
    """The joint log-likelihood of each unit's rows, where `units` numbers the unit of each row.

    Levels that the fit has seen keep their estimated effects. The effects of the others are
    integrated out within each unit: exactly if Gaussian, else by Laplace's method.
    """
    known = fit.linear_predictor(new.predictors)
    columns, owners = _unseen_effects(fit, new, units)
    mode = np.zeros(len(owners))
    scores, slopes, weights = _likelihood(fit, new, known)
    if not len(owners):
        return np.bincount(units, scores)
    for _ in range(100):
        precision = columns.T @ (columns * weights[:, None]) + sparse.eye_array(len(owners))
        factor = splu(
            precision.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        step = factor.solve(columns.T @ slopes - mode)
        if np.abs(step).max() < 1e-8:
            pivots = factor.U.diagonal()[factor.perm_c]
            cost = np.bincount(owners, mode**2 + np.log(pivots), minlength=units.max() + 1)
            return np.bincount(units, scores) - cost / 2
        # Newton's method can overshoot on a logistic curve, but not by steps of one logit.
        reach = 1 if new.trials is None else max(1, np.abs(columns @ step).max())
        mode += step / reach
        scores, slopes, weights = _likelihood(fit, new, known + columns @ mode)
    raise ReadlabError(f"Cannot score held-out rows under {fit.formula}: a variance is extreme.")


def _likelihood(fit: Fit, new: Design, linear: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each row's log-likelihood, its slope, and minus its curvature."""
    y, trials = new.response, new.trials
    if trials is None:
        variance = fit.solution.residual_variance / (1 if new.weights is None else new.weights)
        scores = -(np.log(2 * np.pi * variance) + (y - linear) ** 2 / variance) / 2
        return scores, (y - linear) / variance, np.ones(len(y)) / variance
    scores, chance = log_kernel(y, trials, linear) + log_coefficients(y, trials), expit(linear)
    return scores, y - trials * chance, trials * chance * (1 - chance)


def _unseen_effects(fit: Fit, new: Design, units: np.ndarray) -> tuple[sparse.sparray, np.ndarray]:
    """The columns of independent standard normal effects for unseen levels, and their units."""
    blocks, owners = [sparse.coo_array((len(units), 0))], [np.empty(0, int)]
    terms = zip(
        new.predictors.random, fit.design.predictors.random, fit.solution.roots, strict=True
    )
    for term, fitted, root in terms:
        (rows,) = np.nonzero(term.factor.with_levels(fitted.factor.levels).codes < 0)
        levels = len(term.factor.levels)
        codes, keys = pd.factorize(units[rows] * levels + term.factor.codes[rows])
        for values in (term.columns.values[rows] @ root).T:
            blocks.append(sparse.coo_array((values, (rows, codes)), shape=(len(units), len(keys))))
            owners.append(keys // levels)
    return sparse.hstack(blocks, format="csr"), np.concatenate(owners)
