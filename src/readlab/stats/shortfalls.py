"""What a formula lacks for its tests to keep their false-positive rate."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from readlab.corpus.levels import Unit
from readlab.expressions.syntax import Name, deparse, names_in
from readlab.io.columns import plain
from readlab.stats.formula.design import Design
from readlab.stats.formula.terms import Formula, Term, term_name

_LAG = re.compile(
    r"(?P<before>prev(?P<early>[1-9]?)[_.])?(?P<source>.+?)"
    r"(?P<after>[_.](prev|lag)(?P<late>[1-9]?))?",
    re.IGNORECASE,
)
_CONTROL = re.compile(
    r"(?<![a-z])(?:w|word|log)?(?:(len|length|nchar)|freq|frequency|zipf)(?![a-z])"
)
_NOT_OF_A_WORD = re.compile("sent|text|dep")


@dataclass(frozen=True)
class Shortfall:
    """A reason why a model's p values are too small.

    Attributes:
        missing: What the model lacks: terms to add or, for a repeated response, "one row per trial"
            or the like.
        affected: The fixed terms whose tests suffer.
        message: The reason and the remedy, in a sentence or two.
    """

    missing: tuple[str, ...]
    affected: tuple[str, ...]
    message: str


def shortfalls(design: Design, tested: Collection[Term] | None = None) -> list[Shortfall]:
    """The shortfalls that affect the `tested` terms, which are all fixed terms by default."""
    terms = list(design.encoder.formula.fixed.terms if tested is None else tested)
    return repeated_response(design) or ungrouped(design, terms) + uncontrolled(design, terms)


def missing_terms(found: Iterable[Shortfall]) -> list[str]:
    return list(dict.fromkeys(term for shortfall in found for term in shortfall.missing))


def group_name(unit: Unit) -> str:
    """The unit as a formula names it after a bar."""
    return ":".join(deparse(Name(column)) for column in unit.columns)


def sharing_units(units: list[Unit], values: np.ndarray) -> list[Unit]:
    """The largest units that repeat these values: those that lie in no other such unit."""
    found: list[Unit] = []
    for unit in units:
        if unit.is_repeated and unit.shares(values) and not any(map(unit.lies_in, found)):
            found.append(unit)
    return found


def is_condition(values: np.ndarray, sentence: Unit, units: list[Unit]) -> bool:
    """Whether a sentence's values are a design's conditions: no more than an item has versions."""
    for item in units:
        if item.level == "item" and item.count < sentence.count and sentence.lies_in(item):
            versions = np.bincount(item.codes[sentence.first_rows]).max()
            return len(np.unique(values[sentence.first_rows], axis=0)) <= versions
    return False


def repeated_response(design: Design) -> list[Shortfall]:
    formula = design.encoder.formula
    if np.ptp(design.response) == 0:
        return []
    for unit in sharing_units(design.units, design.response)[:1]:
        message = (
            f"{deparse(formula.response)} has one value for each {unit.level}, but the "
            f"{unit.count:,} {unit.level}s have {len(unit.codes):,} rows, so the p values are too "
            f"small. Keep one row per {unit.level}"
        )
        if unit.level == "trial":
            words = [word for word in design.units if word.level == "word"]
            position = words[0].columns[-1] if words else None
            if position and design.table[position].dtype.kind in "iuf":
                first = design.table[position].min()
                # A trial of several sentences has a first word in each.
                if np.bincount(unit.codes[design.table[position] == first]).max() == 1:
                    message += f", as with the condition '{deparse(Name(position))} == {first:g}'"
        affected = tuple(map(term_name, formula.fixed.terms))
        return [Shortfall((f"one row per {unit.level}",), affected, f"{message}.")]
    return []


def ungrouped(design: Design, terms: list[Term]) -> list[Shortfall]:
    """Predictors that a unit's rows share, where no random effect allows for that."""
    affected: dict[Unit, list[str]] = defaultdict(list)
    for term in terms:
        values = design.values_of(term)
        if np.ptp(values, axis=0).any():
            for unit in sharing_units(design.units, values):
                if not _is_allowed_for(design, term, values, unit):
                    affected[unit].append(term_name(term))
    found = []
    for unit, names in affected.items():
        rows = "readers of a word" if unit.level == "word" else f"rows of one {unit.level}"
        missing = [f"(1 | {group_name(each)})" for each in [*_ungrouped_items(design, unit), unit]]
        message = (
            f"All {rows} share {_listed(names)}, and nothing groups by {unit.level}, so the p "
            f"values are too small. Add {' + '.join(missing)}."
        )
        found.append(Shortfall(tuple(missing), tuple(names), message))
    return found


def _ungrouped_items(design: Design, unit: Unit) -> list[Unit]:
    """The items, if `unit` is their versions and they have no random effect either."""
    return [
        item
        for item in design.units
        if (item.level, unit.level) == ("item", "sentence") and item.count < unit.count
        if not any(item.shares(term.factor.codes) for term in design.predictors.random)
    ]


def _is_allowed_for(design: Design, term: Term, values: np.ndarray, unit: Unit) -> bool:
    if values.shape[1] >= unit.count - 1 and _is_identifier(design, term, unit):
        return True
    for random in design.predictors.random:
        if not unit.shares(random.factor.codes):
            continue
        group = Unit(unit.level, (), random.factor.codes, len(random.factor.levels))
        # A slope allows for a condition's variance, but hardly for that of single words.
        is_graded = unit.level == "word" and len(np.unique(values[unit.first_rows, 0])) > 3
        if group.shares(values) or (design.has_slope(random, term) and not is_graded):
            return True
        # With one row a trial, whether conditions get slopes by item is the researcher's choice.
        trials = [trial for trial in design.units if trial.level == "trial"]
        if trials and not trials[-1].is_repeated and is_condition(values, unit, design.units):
            return True
    return False


def _is_identifier(design: Design, term: Term, unit: Unit) -> bool:
    """Whether the term gives each member a fixed effect, as `factor(reader)` does."""
    columns = {plain(name) for node in term for name in names_in(node)}
    is_factor = all(design.encoder.factors[node] for node in term)
    return is_factor and columns == set(map(plain, unit.columns))


def uncontrolled(design: Design, terms: list[Term]) -> list[Shortfall]:
    """Spillover terms without the length and frequency of the same earlier word."""
    words = [unit for unit in design.units if unit.level == "word"]
    # An earlier reading time is no property of a word.
    of_words = [term for term in terms if all(w.shares(design.values_of(term)) for w in words)]
    return uncontrolled_lags(design.encoder.formula, of_words)


def uncontrolled_lags(formula: Formula, terms: Iterable[Term]) -> list[Shortfall]:
    variables = [node for term in formula.fixed.terms for node in term]
    controls = {}
    for node in reversed(variables):
        for name in names_in(node):
            if kind := control_kind(name):
                controls[kind, lag_of(name)] = name, node
    lagged: dict[int, dict[str, str]] = defaultdict(dict)
    for term in terms:
        for name in (name for node in term for name in names_in(node)):
            if lag_of(name) and not control_kind(name):
                lagged[lag_of(name)][term_name(term)] = name
    found = []
    for lag, names in lagged.items():
        example = next(iter(names.values()))
        missing = [
            deparse(node).replace(deparse(Name(name)), deparse(Name(lagged_like(example, name))))
            for kind in ("length", "frequency")
            if (kind, 0) in controls and (kind, lag) not in controls
            for name, node in [controls[kind, 0]]
        ]
        if missing:
            message = (
                f"{_listed(list(names))} can stand in for the length and frequency of that earlier "
                f"word, so the p values are too small. Add {' + '.join(missing)}."
            )
            found.append(Shortfall(tuple(missing), tuple(names), message))
    return found


def lag_of(name: str) -> int:
    """How many words back a column such as x_prev2, prev2_x or x_lag2 looks, or 0."""
    match = _LAG.fullmatch(name)
    if not match or not (match["before"] or match["after"]):
        return 0
    return int(match["early"] or match["late"] or 1)


def lagged_like(example: str, column: str) -> str:
    """The column's name at the example's lag, spelled in the same way."""
    match = _LAG.fullmatch(example)
    assert match
    return f"{match['before'] or ''}{column}{match['after'] or ''}"


def control_kind(name: str) -> str | None:
    match = _CONTROL.search(plain(name))
    if not match or _NOT_OF_A_WORD.search(plain(name)):
        return None
    return "length" if match[1] else "frequency"


def _listed(names: list[str]) -> str:
    shown = names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more terms"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
