"""The gain in held-out log-likelihood, by cross-validation."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from readlab.errors import ReadlabError
from readlab.expressions.factors import Factor
from readlab.stats.comparison.folds import plan_folds
from readlab.stats.comparison.models import (
    Models,
    added_terms,
    comparison_table,
    named_formulas,
    random_numbers,
    reported,
)
from readlab.stats.comparison.predictive import log_predictive
from readlab.stats.formula.contrasts import Contrasts
from readlab.stats.formula.design import Design, build_designs
from readlab.stats.mixed.estimates import estimate
from readlab.stats.mixed.result import Fit
from readlab.stats.shortfalls import repeated_response, uncontrolled

log = logging.getLogger(__name__)


def held_out_gain(
    table: pd.DataFrame,
    baseline: str,
    models: Models,
    *,
    by: str | None = None,
    folds: int | None = None,
    permutations: int = 9999,
    seed: int = 0,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
    weights: str | None = None,
) -> pd.DataFrame:
    """How much better than the baseline each model predicts rows that it was not fitted to.

    `models` are whole formulas, or terms to add to the baseline, such as "surprisal". All share
    their rows. `by` is the column whose levels are held out whole, in `folds` parts. By default
    they are the largest units that a compared predictor or an item's versions share, or else
    sentences, in 10 folds or one for each unit.

    Returns a row for each model, in the order given: model; gain, in nats per row (one reader's
    time on one word); its se and 95% interval, lower and upper; p, one-sided, from flipping the
    signs of the units' gains; by, units and folds; p_holm, p_fdr, n and dropped; converged and
    singular, which speak of every fold's fit, the baseline's included; missing_terms and warning.
    """
    formulas = named_formulas(baseline, models)
    designs = build_designs(
        table,
        [baseline, *formulas.values()],
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
        also_needed=[by] if by else [],
    )
    if permutations < 1:
        raise ReadlabError("The test needs at least one permutation.")
    first, *others = designs
    plans = plan_folds(first, dict(zip(formulas, others, strict=True)), by, folds, seed)
    baselines = {p: cross_validate(first, p.units, p.fold_of_unit) for p in dict.fromkeys(plans)}
    rows = []
    for name, design, plan in zip(formulas, others, plans, strict=True):
        base, scored = baselines[plan], cross_validate(design, plan.units, plan.fold_of_unit)
        # Rounding must not give a model that equals the baseline a gain with a sign.
        gains = np.round(scored.log_likelihoods - base.log_likelihoods, 9)
        # The folds allow for what rows share, so a missing random effect does no harm here.
        found = repeated_response(design) + uncontrolled(design, added_terms(first, design))
        rows.append(
            {"model": name}
            | _mean_gain(gains, np.bincount(plan.units.codes))
            | {
                "p": sign_flip_p(gains, permutations, random_numbers(seed, 1)),
                "by": plan.by,
                "units": len(gains),
                "folds": int(plan.fold_of_unit.max()) + 1,
                "converged": base.converged and scored.converged,
                "singular": base.singular or scored.singular,
            }
            | reported(found + plan.shortfalls, name)
        )
    return comparison_table(rows, first)


@dataclass(frozen=True)
class Scored:
    log_likelihoods: np.ndarray  # Of each unit, when it was held out.
    converged: bool
    singular: bool


def cross_validate(design: Design, units: Factor, fold_of_unit: np.ndarray) -> Scored:
    log.info("Cross-validating %s", design.encoder.formula.text)
    scores, converged, singular = np.zeros(len(units.levels)), True, False
    warnings: set[str] = set()
    for fold in range(fold_of_unit.max() + 1):
        held_out = (fold_of_unit == fold)[units.codes]
        training = design.take(~held_out)
        fit = Fit(training, estimate(training, ml=False))
        scores[fold_of_unit == fold] = log_predictive(
            fit, design.take(held_out), units.take(held_out).codes
        )
        converged, singular = converged and fit.converged, singular or fit.singular
        warnings.update(fit.warnings)
    for warning in sorted(warnings):
        log.warning("In some or all folds: %s", warning)
    return Scored(scores, converged, singular)


def _mean_gain(gains: np.ndarray, sizes: np.ndarray) -> dict[str, Any]:
    """The gain per row, with a standard error that takes units, not rows, as independent."""
    gain = gains.sum() / sizes.sum()
    se = np.std(gains - gain * sizes, ddof=1) * np.sqrt(len(gains)) / sizes.sum()
    margin = se * stdtrit(len(gains) - 1, 0.975)
    return {"gain": gain, "se": se, "lower": gain - margin, "upper": gain + margin}


def sign_flip_p(gains: np.ndarray, permutations: int, generator: np.random.Generator) -> float:
    """The chance of so large a total if each unit could as well have favoured the other model."""
    as_large, batch = 0, max(1, 1_000_000 // len(gains))
    for done in range(0, permutations, batch):
        flipped = generator.random((min(batch, permutations - done), len(gains))) < 0.5
        # The total does not fall when the flipped gains sum to no more than zero.
        as_large += int(np.sum((flipped * gains).sum(axis=1) <= 1e-12))
    return (1 + as_large) / (1 + permutations)
