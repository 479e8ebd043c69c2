"""Fitting a model to a table from an lme4 formula."""

import logging

import pandas as pd

from readlab.stats.formula.contrasts import Contrasts
from readlab.stats.formula.design import build_designs, with_offset
from readlab.stats.mixed.estimates import estimate
from readlab.stats.mixed.result import Fit
from readlab.stats.shortfalls import shortfalls

__all__ = ["Fit", "fit"]

log = logging.getLogger(__name__)


def fit(
    table: pd.DataFrame,
    formula: str,
    *,
    ml: bool = False,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
    weights: str | None = None,
    offset: str | None = None,
) -> Fit:
    """Fit a mixed model as lmer or glmer would or, with no random part, as lm or glm would.

    Args:
        table: A row for each observation. Rows that lack a needed value are dropped and counted.
        formula: As in R: "log(rt) ~ length + (length | reader) + (1 | sentence_id/word_index)".
        ml: Maximise the likelihood instead of the restricted likelihood (REML).
        family: "gaussian", or "binomial" for a logistic model by the Laplace approximation.
        contrasts: For each factor, "treatment", "sum", "helmert", "sdif" or "poly"; or weights, as
            in {"condition": {"distance": {"a": 1, "b": -1}}}; or a levels × contrasts matrix.
        where: A condition such as "rt > 0", which selects rows before anything else is done.
        weights: A column or an expression. A row's residual variance is inversely proportional to
            it, as for a mean of that many readings. In a binomial model, the number of trials.
        offset: A column or an expression whose coefficient is fixed at 1, like offset(x).

    Returns:
        A `Fit`, whose `coefficients` has a row for each fixed effect, in the response's units
        or in log odds.
    """
    (design,) = build_designs(
        table,
        [with_offset(table, formula, offset)],
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
    )
    result = Fit(design, estimate(design, ml), shortfalls(design))
    # Dropped rows and singular fits are routine, and would flood a sweep; they are in `notes`.
    for warning in result.warnings:
        log.warning("%s (In %s)", warning, result.formula)
    return result
