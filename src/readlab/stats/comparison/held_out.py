"""The gain in held-out log-likelihood, cross-validated by sentence."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from readlab.errors import ReadlabError
from readlab.stats.comparison.models import Models, comparison_table, named_formulas, random_numbers
from readlab.stats.comparison.predictive import log_predictive
from readlab.stats.formula.design import Design, as_table, build_designs
from readlab.stats.formula.factors import Contrasts, Factor, as_factor
from readlab.stats.mixed.estimates import estimate
from readlab.stats.mixed.result import Fit

log = logging.getLogger(__name__)


def held_out_gain(
    table: pd.DataFrame,
    baseline: str,
    models: Models,
    *,
    by: str = "sentence_id",
    folds: int = 10,
    permutations: int = 9999,
    seed: int = 0,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
) -> pd.DataFrame:
    """How much better than the baseline each model predicts sentences that it was not fitted to.

    `models` are whole formulas, or terms to add to the baseline, such as "surprisal". All share
    their rows and their folds. `by` is the column whose levels are held out whole.

    Returns a row for each model, in the order given: model; gain, in nats per row (one reader's
    time on one word); its se and 95% interval, lower and upper; p, one-sided, from flipping the
    signs of the sentences' gains; p_holm, p_fdr, n, dropped, converged and singular. The last two
    speak of every fold's fit, the baseline's included.
    """
    formulas = named_formulas(baseline, models)
    designs = build_designs(
        as_table(table).reset_index(drop=True),
        [baseline, *formulas.values()],
        family=family,
        contrasts=contrasts,
        where=where,
        also_needed=[by],
    )
    first = next(designs)
    units = as_factor(table[by]).take(first.index.to_numpy())
    if not 2 <= folds <= len(units.levels):
        raise ReadlabError(
            f"There must be at least 2 folds, and no more than {by} has levels: "
            f"{len(units.levels):,}."
        )
    if permutations < 1:
        raise ReadlabError("The test needs at least one permutation.")
    fold_of_unit = random_numbers(seed, 0).permutation(len(units.levels)) % folds
    base = cross_validate(first, units, fold_of_unit)
    rows = []
    for name, design in zip(formulas, designs, strict=True):
        scored = cross_validate(design, units, fold_of_unit)
        # Rounding must not give a model that equals the baseline a gain with a sign.
        gains = np.round(scored.log_likelihoods - base.log_likelihoods, 9)
        rows.append(
            {"model": name}
            | _mean_gain(gains, np.bincount(units.codes))
            | {
                "p": sign_flip_p(gains, permutations, random_numbers(seed, 1)),
                "converged": base.converged and scored.converged,
                "singular": base.singular or scored.singular,
            }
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
