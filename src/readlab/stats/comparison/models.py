"""What the comparisons of several models with one baseline have in common."""

import logging
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.expressions.syntax import deparse
from readlab.stats.corrections import adjust_p
from readlab.stats.formula.design import Design, describe
from readlab.stats.formula.terms import Term, read_formula
from readlab.stats.shortfalls import Shortfall, missing_terms

Models = str | Iterable[str] | Mapping[str, str]
"""Whole formulas, or terms to add to the baseline; in a mapping, each under a name."""


log = logging.getLogger(__name__)


def named_formulas(baseline: str, models: Models) -> dict[str, str]:
    if not isinstance(models, Mapping):
        models = {model: model for model in ([models] if isinstance(models, str) else models)}
    if not models:
        raise ReadlabError("Name at least one model to compare with the baseline.")
    formulas = {name: m if "~" in m else _with_terms(baseline, m) for name, m in models.items()}
    response = read_formula(baseline).response
    for formula in formulas.values():
        if read_formula(formula).response != response:
            raise ReadlabError(
                f"Likelihoods can be compared only for one response, but that of {formula!r} is "
                f"not {deparse(response)}."
            )
    return formulas


def _with_terms(baseline: str, terms: str) -> str:
    base = read_formula(baseline)
    for added, bar in product(read_formula(f"{deparse(base.response)} ~ {terms}").bars, base.bars):
        shared = {*map(frozenset, added.effects.terms)} & {*map(frozenset, bar.effects.terms)}
        if {*added.by} == {*bar.by} and (
            shared or (added.effects.intercept and bar.effects.intercept)
        ):
            raise ReadlabError(
                f"{terms!r} repeats a random effect by {bar.group} that the baseline has. Add only "
                f"what is new, as in (0 + x | {bar.group}), or give the model's whole formula."
            )
    return f"{baseline} + {terms}"


def differing_terms(baseline: Design, model: Design) -> list[tuple[Design, Term]]:
    """The fixed terms that only one of the two has, each with its design."""
    found = []
    for design, other in ((model, baseline), (baseline, model)):
        shared = {*map(frozenset, other.encoder.formula.fixed.terms)}
        found += [(design, t) for t in design.encoder.formula.fixed.terms if {*t} not in shared]
    return found


def added_terms(baseline: Design, model: Design) -> list[Term]:
    return [term for design, term in differing_terms(baseline, model) if design is model]


def reported(found: list[Shortfall], model: str) -> dict[str, str]:
    """Warn of a comparison's shortfalls, and give its `missing_terms` and `warning`."""
    for shortfall in found:
        log.warning("%s (In the comparison of %s)", shortfall.message, model)
    return {
        "missing_terms": " + ".join(missing_terms(found)),
        "warning": " ".join(shortfall.message for shortfall in found),
    }


def comparison_table(rows: list[dict[str, Any]], baseline: Design) -> pd.DataFrame:
    """A row for each model, with p corrected over them. `attrs["dropped"]` has the lost rows."""
    table = pd.DataFrame(rows)
    table["p_holm"], table["p_fdr"] = adjust_p(table["p"], "holm"), adjust_p(table["p"], "fdr")
    table["n"], table["dropped"] = len(baseline.response), sum(baseline.dropped.values())
    table.attrs["dropped"] = dict(baseline.dropped)
    if baseline.dropped:
        log.info("Rows dropped from every model: %s.", describe(baseline.dropped))
    for row in rows:
        if not row["converged"]:
            log.warning("A fit did NOT converge in the comparison of %s.", row["model"])
    states = ["converged", "singular", "missing_terms", "warning"]
    return table[[name for name in table if name not in states] + states]


def random_numbers(seed: int, *stream: int) -> np.random.Generator:
    if seed < 0:
        raise ReadlabError("A seed cannot be negative.")
    return np.random.default_rng([seed, *stream])
