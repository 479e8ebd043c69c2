"""Likelihood-ratio tests of nested models."""

import logging

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from readlab.errors import ReadlabError
from readlab.expressions.factors import interact
from readlab.stats.comparison.bootstrap import simulated_fits
from readlab.stats.comparison.models import (
    Models,
    added_terms,
    comparison_table,
    named_formulas,
    reported,
)
from readlab.stats.formula.contrasts import Contrasts
from readlab.stats.formula.design import Design, RandomTerm, build_designs
from readlab.stats.mixed.basis import Basis
from readlab.stats.mixed.estimates import Solver, estimate
from readlab.stats.mixed.result import Fit
from readlab.stats.shortfalls import shortfalls

_ROUNDING = 1e-4  # In a deviance.

log = logging.getLogger(__name__)


def likelihood_ratio_test(
    table: pd.DataFrame,
    baseline: str,
    models: Models,
    *,
    draws: int = 0,
    seed: int = 0,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
    weights: str | None = None,
) -> pd.DataFrame:
    """Test each model against a baseline nested in it, by ML, on the rows complete for all.

    `models` are whole formulas, or terms to add to the baseline, such as "surprisal". With
    `draws`, p comes from that many responses simulated from the baseline, not from chi-square.

    Returns a row for each model: model, statistic, df, aic_change, bic_change, p, p_holm, p_fdr,
    n, dropped, converged, singular, missing_terms and warning. `converged` and `singular` speak of
    the baseline's fit as well. `missing_terms` is what both models lack for p to be trusted.
    """
    formulas = named_formulas(baseline, models)
    designs = build_designs(
        table,
        [baseline, *formulas.values()],
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
    )
    design = next(designs)
    small = Fit(design, estimate(design, ml=True))
    null = _simulated_deviances(small, design, draws, seed)
    rows = []
    for name, design in zip(formulas, designs, strict=True):
        _check_nested(small.design, design)
        large = Fit(design, estimate(design, ml=True))
        statistic = small.criterion - large.criterion
        freedom = large.parameter_count - small.parameter_count
        if freedom < 1:
            raise ReadlabError(
                f"{name!r} adds nothing to the baseline: its terms are there already, constant, "
                "or collinear with the baseline's."
            )
        for warning in large.warnings:
            log.warning("%s (In %s)", warning, large.formula)
        p, sound = chdtrc(freedom, max(statistic, 0)), statistic > -_ROUNDING
        if draws:
            simulated = null - _simulated_deviances(small, design, draws, seed)
            # A failed draw counts against the model.
            p = (1 + np.sum(~(simulated < statistic - _ROUNDING))) / (1 + draws)
        rows.append(
            {
                "model": name,
                "statistic": max(statistic, 0.0),
                "df": freedom,
                "aic_change": large.aic - small.aic,
                "bic_change": large.bic - small.bic,
                "p": p,
                "converged": small.converged and large.converged and sound,
                "singular": small.singular or large.singular,
            }
            | reported(shortfalls(design, added_terms(small.design, design)), name)
        )
    return comparison_table(rows, small.design)


def _simulated_deviances(source: Fit, design: Design, draws: int, seed: int) -> np.ndarray:
    fits = simulated_fits(source, Solver(design), draws, seed) if draws else ()
    return np.array([np.nan if fit is None else fit.criterion for fit in fits])


def _check_nested(small: Design, large: Design) -> None:
    inner, outer = small.predictors, large.predictors
    # The baseline's offset is one of the values that the larger model's coefficients can take.
    fixed = np.column_stack([inner.fixed.values, inner.offset - outer.offset])
    if not _spans(outer.fixed.values, fixed) or not all(
        any(_contains(wide, term) for wide in outer.random) for term in inner.random
    ):
        raise ReadlabError(
            f"The baseline is not nested in {large.encoder.formula.text!r}, so a likelihood-ratio "
            "test does not apply. Give the smaller model first, or compare held-out gains."
        )


def _contains(wide: RandomTerm, term: RandomTerm) -> bool:
    combinations = len(interact(wide.factor, term.factor).levels)
    same_groups = combinations == len(wide.factor.levels) == len(term.factor.levels)
    return same_groups and _spans(wide.columns.values, term.columns.values)


def _spans(outer: np.ndarray, inner: np.ndarray) -> bool:
    return all(column < outer.shape[1] for column in Basis.of(np.hstack([outer, inner])).kept)
