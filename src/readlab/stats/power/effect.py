"""The true effect to simulate: which coefficient it is, and its value on the model's scale."""

import re
from dataclasses import replace

import numpy as np
from scipy.optimize import root_scalar

from readlab.errors import ReadlabError, unknown
from readlab.expressions.syntax import Node, deparse
from readlab.expressions.values import Evaluator
from readlab.io.columns import plain
from readlab.stats.formula.coding import INTERCEPT, scheme_for
from readlab.stats.formula.contrasts import contrast_matrix
from readlab.stats.formula.design import Design
from readlab.stats.formula.terms import term_name
from readlab.stats.marginal.scale import back_transformation
from readlab.stats.mixed.estimates import Estimates
from readlab.stats.mixed.result import Fit

_ABSURD = 5  # An effect's spread, in standard deviations of the pilot's response.
_STATED = re.compile(r"\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*(ms)?\s*", re.IGNORECASE)


def column_of(pilot: Fit, term: str) -> int:
    """The place of a coefficient, given by its name or by that of a term with no other."""
    fixed = pilot.design.predictors.fixed

    def key(name: str) -> frozenset[str]:
        return frozenset(plain(part) for part in name.split(":"))

    for names in (fixed.names, [term_name(owner) for owner in fixed.terms]):
        found = [i for i in pilot.solution.kept if key(names[i]) == key(term)]
        found = [i for i in found if names[i] == term] or found
        if len(found) == 1:
            return found[0]
        if found:
            listed = ", ".join(fixed.names[i] for i in found)
            raise ReadlabError(f"{term} has several coefficients. Name one of them: {listed}.")
    raise unknown("coefficient", term, pilot.terms)


def coefficient_for(pilot: Fit, column: int, effect: float | str | None) -> float:
    """The coefficient that a stated effect, such as 0.05 or "30ms", stands for."""
    if effect is None:
        return float(pilot.solution.beta[column])
    match = _STATED.fullmatch(str(effect))
    try:
        size = float(match[1] if match else "")
    except ValueError:
        raise ReadlabError(f"An effect is a number such as 0.05 or 30ms, not {effect!r}.") from None
    if not (match and match[2] and size):
        _refuse_forgotten_unit(pilot, column, size)
        return size
    if pilot.family == "binomial":
        raise ReadlabError("A binomial model's effect is in log odds, not in ms.")
    # Near 0 the difference is proportional to the coefficient, which gives a first guess.
    tiny = 1e-6 * np.sqrt(pilot.solution.residual_variance)
    guess = size * tiny / in_own_unit(pilot, column, tiny)
    found = root_scalar(
        lambda share: in_own_unit(pilot, column, share * guess) / size - 1, x0=0.5, x1=0.51
    )
    if not found.converged or not found.root > 0:
        raise ReadlabError(f"No coefficient gives a difference of {effect} at the pilot's mean.")
    return float(found.root * guess)


def _refuse_forgotten_unit(pilot: Fit, column: int, coefficient: float) -> None:
    design = pilot.design
    spread = abs(coefficient) * design.predictors.fixed.values[:, column].std()
    if pilot.family == "gaussian" and spread > _ABSURD * design.response.std():
        raise ReadlabError(
            f"A coefficient of {coefficient:g} is far too large for "
            f"{deparse(design.encoder.formula.response)}. If it is in ms, write {coefficient:g}ms."
        )


def in_own_unit(pilot: Fit, column: int, coefficient: float) -> float:
    """The difference that a coefficient makes around the pilot's mean, in the measure's unit.

    That is between the levels of a two-level factor, or for one unit of anything else.
    """
    design, predictors = pilot.design, pilot.design.predictors
    mean = np.mean(predictors.fixed.values @ pilot.solution.beta + predictors.offset)
    span = np.prod([_span(design, node) for node in predictors.fixed.terms[column]])
    low, high = back_transformation(design)(mean + np.array([-0.5, 0.5]) * span * coefficient)
    return float(high - low)


def with_coefficient(pilot: Fit, column: int, coefficient: float) -> Estimates:
    """The pilot's estimates with another coefficient, and the same overall mean."""
    fixed, beta = pilot.design.predictors.fixed, pilot.solution.beta.copy()
    if fixed.names[0] == INTERCEPT:
        beta[0] -= (coefficient - beta[column]) * fixed.values[:, column].mean()
    beta[column] = coefficient
    return replace(pilot.solution, beta=beta)


def _span(design: Design, node: Node) -> float:
    """How far apart a variable's two values are coded, or 1 if it has more."""
    encoder = design.encoder
    if factor := encoder.factors[node]:
        coded = contrast_matrix(deparse(node), factor, scheme_for(node, encoder.contrasts))[0][:, 0]
    else:
        coded = np.unique(Evaluator(design.source, encoder.learned).numbers(node)[design.rows])
    return float(np.ptp(coded)) if len(coded) == 2 else 1.0
