"""The parametric bootstrap: refitting a model to responses simulated from it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from readlab.errors import ReadlabError
from readlab.stats.comparison.models import random_numbers
from readlab.stats.mixed.estimates import Solver, on_one_thread
from readlab.stats.mixed.result import Fit

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bootstrap:
    """
    Attributes:
        intervals: parameter, estimate, se, and the percentile interval's lower and upper.
        draws: A row for each draw that converged, and a column for each parameter.
        failed: How many draws did not converge.
        singular: How many of `draws` were singular fits.
    """

    intervals: pd.DataFrame
    draws: pd.DataFrame
    failed: int
    singular: int


def parametric_bootstrap(
    fit: Fit, *, draws: int = 1000, seed: int = 0, level: float = 0.95
) -> Bootstrap:
    """Intervals for the fixed effects, standard deviations and correlations of a fit.

    Each draw has new random effects and new residuals, as with lme4's bootMer. The result's
    `intervals` has a row for each parameter, in the units of the fit's own estimates.
    """
    if not 0 < level < 1:
        raise ReadlabError(f"A confidence level lies between 0 and 1, unlike {level}.")
    estimates = _parameters(fit)
    values, singular = [], 0
    for refit in simulated_fits(fit, Solver(fit.design), draws, seed):
        if refit is not None:
            values.append(_parameters(refit).to_numpy())
            singular += refit.singular
    if failed := draws - len(values):
        log.warning("%d of %d bootstrap draws did not converge, and are left out.", failed, draws)
    table = pd.DataFrame(values, columns=estimates.index, dtype=float)
    intervals = {
        "parameter": estimates.index,
        "estimate": estimates.to_numpy(),
        "se": table.std().to_numpy(),
        "lower": table.quantile((1 - level) / 2).to_numpy(),
        "upper": table.quantile((1 + level) / 2).to_numpy(),
    }
    return Bootstrap(pd.DataFrame(intervals), table, failed, singular)


def simulated_fits(source: Fit, solver: Solver, draws: int, seed: int) -> Iterator[Fit | None]:
    """The solver's fit to each response simulated from `source`, or None where it failed."""
    if draws < 1:
        raise ReadlabError("A bootstrap needs at least one draw.")
    if not source.converged:
        raise ReadlabError(f"Cannot simulate from a failed fit: {source.solution.failure}.")
    for draw in range(draws):
        if draw and draw % 200 == 0:
            log.info("Bootstrap draw %d of %d", draw, draws)
        response = simulate(source, random_numbers(seed, draw))
        try:
            solution = solver.estimate(response, source.ml)
        except ReadlabError:  # As when a rare outcome never came up.
            yield None
        else:
            refit = Fit(replace(solver.design, response=response), solution)
            yield refit if refit.converged else None


@on_one_thread
def simulate(fit: Fit, generator: np.random.Generator) -> np.ndarray:
    design, solution = fit.design, fit.solution
    linear = design.predictors.fixed.values @ solution.beta + design.predictors.offset
    for term, root in zip(design.predictors.random, solution.roots, strict=True):
        effects = generator.standard_normal((len(term.factor.levels), len(root))) @ root.T
        linear += np.einsum("ij,ij->i", term.columns.values, effects[term.factor.codes])
    if design.trials is None:
        weights = 1 if design.weights is None else design.weights
        return generator.normal(linear, np.sqrt(solution.residual_variance / weights))
    return generator.binomial(design.trials.astype(int), expit(linear)).astype(float)


def _parameters(fit: Fit) -> pd.Series:
    named = list(fit.estimates.items())
    for group, term, _, sd in fit.variances.itertuples(index=False):
        named.append((f"sd({term} | {group})" if term else "sigma", sd))
    for group, term, other, _, correlation in fit.correlations.itertuples(index=False):
        named.append((f"cor({term}, {other} | {group})", correlation))
    names, values = zip(*named, strict=True)
    return pd.Series(values, names)
