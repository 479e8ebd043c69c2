"""Choosing which rows are held out together.

Rows that share a predictor's value must stay together. Otherwise the predictor wins by telling
the model which text or reader a row is from, and its standard error counts that one fact often.
"""

import logging
from dataclasses import dataclass

import numpy as np

from readlab.corpus.levels import Unit
from readlab.errors import ReadlabError
from readlab.expressions.factors import Factor, as_factor, interact
from readlab.expressions.values import column
from readlab.stats.comparison.models import differing_terms, random_numbers
from readlab.stats.formula.design import Design
from readlab.stats.shortfalls import Shortfall, group_name, sharing_units

FOLDS = 10
# With two, a fit sees one value of the predictor and cannot estimate its effect.
_FEWEST_UNITS = 3
# The signs of fewer units than this cannot give a p below .05.
_FEWEST_FOR_A_TEST = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Plan:
    """`by` names the columns whose `units` are held out whole."""

    by: str
    units: Factor
    fold_of_unit: np.ndarray
    shortfalls: list[Shortfall]


def plan_folds(
    baseline: Design, models: dict[str, Design], by: str | None, folds: int | None, seed: int
) -> list[Plan]:
    """Each model's folds. Models get the same ones wherever that is sound."""
    needed = {name: _needed_unit(baseline, design) for name, design in models.items()}
    if by:
        units = _factor(baseline, [by])
        if (folds and not 2 <= folds <= len(units.levels)) or len(units.levels) < 2:
            raise ReadlabError(
                f"There must be at least 2 folds, and no more than {by} has levels: "
                f"{len(units.levels):,}."
            )
        split = [unit for unit in {*needed.values()} if unit and not unit.shares(units.codes)]
        return [_plan(by, units, folds, seed, [_split_by(by, unit) for unit in split])] * len(
            models
        )
    plans: dict[Unit, Plan] = {}
    chosen = [_shared_unit(name, needed, baseline, folds or FOLDS) for name in models]
    for unit in dict.fromkeys(chosen):
        plans[unit] = _plan(group_name(unit), _factor(baseline, unit.columns), folds, seed, [])
    return [plans[unit] for unit in chosen]


def _needed_unit(baseline: Design, model: Design) -> Unit | None:
    """The largest unit that shares a compared term, or an item's versions."""
    units = baseline.units
    shared = [
        unit
        for design, term in differing_terms(baseline, model)
        if np.ptp(values := design.values_of(term), axis=0).any()
        for unit in sharing_units(units, values)
    ]
    if any(unit.level == "reader" for unit in shared):
        return next(unit for unit in shared if unit.level == "reader")
    # A trial lies within its sentence, unless it is a whole text.
    stimuli = [unit for unit in units if unit.level in ("text", "item", "sentence", "word")]
    holding = [[s for s in stimuli if unit.lies_in(s)] for unit in shared]
    needed = [each[-1] for each in holding if each] + [u for u in units if u.level == "item"]
    return min(needed, key=lambda unit: unit.count, default=None)


def _shared_unit(name: str, needed: dict[str, Unit | None], baseline: Design, folds: int) -> Unit:
    """The model's own unit, or a larger one that another model needs and that fills the folds."""
    own = needed[name]
    usual = [
        u for level in ("sentence", "text", "word") for u in baseline.units if u.level == level
    ]
    if usual and (not own or own.level == "word"):
        own = usual[0]
    if not own:
        raise ReadlabError(
            "The table has no sentence_id, item or text_id. Name the column whose levels to hold "
            "out, with `by`."
        )
    if own.count < _FEWEST_UNITS:
        raise ReadlabError(
            f"To test {name}, whole {own.level}s must be held out, and there are only {own.count}. "
            f"That takes at least {_FEWEST_UNITS}."
        )
    larger = [u for u in needed.values() if u and u.count >= folds and own.lies_in(u)]
    return min([own, *larger], key=lambda unit: unit.count)


def _factor(design: Design, columns: tuple[str, ...] | list[str]) -> Factor:
    factor = None
    for name in columns:
        if (values := column(design.table, name)).hasnans:
            raise ReadlabError(f"{values.isna().sum():,} rows have no {name}, and so no fold.")
        part = as_factor(values).take(slice(None))
        factor = interact(factor, part) if factor else part
    assert factor
    return factor


def _plan(by: str, units: Factor, folds: int | None, seed: int, found: list[Shortfall]) -> Plan:
    if folds is not None and folds < 2:
        raise ReadlabError("There must be at least 2 folds.")
    count = len(units.levels)
    if count < _FEWEST_FOR_A_TEST:
        log.warning("%s has only %d levels to hold out, so no p can be below .05.", by, count)
    return Plan(by, units, random_numbers(seed, 0).permutation(count) % (folds or FOLDS), found)


def _split_by(by: str, unit: Unit) -> Shortfall:
    message = (
        f"Folds by {by} split rows that belong to one {unit.level}, so the gain can be too large "
        f"and p too small. Leave out `by`, to hold out by {group_name(unit)}."
    )
    return Shortfall((f"folds by {group_name(unit)}",), (), message)
