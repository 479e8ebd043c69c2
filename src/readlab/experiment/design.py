"""An experiment's design: its readers, items and factors, their coding, and what is amiss."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import Any

import pandas as pd

from readlab.corpus.levels import identifying_columns
from readlab.corpus.study.design import level_of_each
from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import as_factor, level_name, lookalikes
from readlab.io.columns import column_named, plain, with_columns

GROUPS = ("reader", "item")
MOST_CELLS = 36
# A condition with less than this share of the fullest one's trials is worth a warning.
_UNBALANCED = 0.8


def with_standard_names(table: pd.DataFrame, factors: Mapping[str, Any]) -> pd.DataFrame:
    """The table with the factors, and with `reader` and `item`, whichever usual names it has for
    them."""
    table, named = table.reset_index(drop=True), identifying_columns(table.columns)
    for name, levels in factors.items():
        if isinstance(levels, dict):
            conditions = table[column_named(table.columns, named.get("condition", "condition"))]
            table = table.assign(**{name: _from_conditions(name, levels, conditions)})
    table = with_columns(table, factors)
    named = identifying_columns(table.columns)
    item = named.get("item") or named.get("text") or named.get("sentence")
    if not item:
        raise ReadlabError(
            "No column says which item a row is of. Name it, as in `columns: {item: YOUR_COLUMN}`."
        )
    standard = {"item": item} | ({"reader": named["reader"]} if "reader" in named else {})
    for name in factors:
        if name in standard.values() or plain(name) in ("region", "word_index"):
            raise ReadlabError(f"{name} cannot be a factor: it identifies rows, not conditions.")
    return table.assign(**{name: table[theirs] for name, theirs in standard.items()})


def _from_conditions(name: str, levels: dict[str, list[Any]], conditions: pd.Series) -> pd.Series:
    conditions = conditions.astype(object).map(level_name, na_action="ignore")
    listed = {level: list(map(level_name, own)) for level, own in levels.items()}
    return conditions.map(level_of_each(name, listed, list(conditions.dropna().unique())))


def with_levels(
    table: pd.DataFrame, factors: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows that are in a condition, with each factor as a categorical column, and the number
    of rows that each factor removed."""
    removed = {}
    for name, wanted in factors.items():
        factor = as_factor(table[name])
        present = factor.take(factor.codes >= 0).levels
        levels = [level_name(level) for level in wanted] or present
        for level in levels:
            if level not in present:
                raise unknown(f"level of {name} called", level, present)
        if alike := lookalikes(levels):
            raise ReadlabError(
                f"{name} has both {alike[0]!r} and {alike[1]!r} as levels. Spell them alike."
            )
        if len(set(levels)) < max(2, len(levels)):
            raise ReadlabError(f"A factor needs two or more different levels. {name} has {levels}.")
        codes = factor.with_levels(levels).codes
        removed[f"with no level of {name}"] = int((codes < 0).sum())
        table = table.assign(**{name: pd.Categorical.from_codes(codes, pd.Index(levels))})
        table = table[codes >= 0]
    table = table.assign(**{name: table[name].cat.remove_unused_categories() for name in factors})
    # Each experiment of a study numbers its items from 1.
    experiment = identifying_columns(table.columns).get("experiment")
    if experiment and experiment not in factors and table[experiment].nunique() > 1:
        table["item"] = table[experiment].astype("str") + "-" + table["item"].map(level_name)
    return table, removed


@dataclass(frozen=True)
class Design:
    """`levels` has each factor's levels. `varying` has, for readers and for items, the share of
    them within which each factor varies."""

    levels: dict[str, list[str]]
    varying: dict[str, dict[str, float]]

    @classmethod
    def of(cls, trials: pd.DataFrame, factors: Iterable[str]) -> "Design":
        levels = {name: list(trials[name].cat.categories) for name in factors}
        varying = {
            group: {name: (trials.groupby(group)[name].nunique() > 1).mean() for name in levels}
            for group in GROUPS
            if group in trials
        }
        design = cls(levels, varying)
        if len(design.conditions) > MOST_CELLS:
            counts = ", ".join(f"{name} has {len(each)}" for name, each in levels.items())
            raise ReadlabError(
                f"The factors' levels make more than {MOST_CELLS} conditions: {counts}. A graded "
                "predictor belongs under `covariates`, or in a regression."
            )
        return design

    @property
    def conditions(self) -> list[str]:
        return [", ".join(cell) for cell in product(*self.levels.values())]

    @property
    def terms(self) -> list[tuple[str, ...]]:
        """The main effects, and then the interactions."""
        sizes = range(1, len(self.levels) + 1)
        return [term for size in sizes for term in combinations(self.levels, size)]

    def condition_of(self, rows: pd.DataFrame) -> pd.Series:
        """Each row's condition, such as "near, object", in the design's order."""
        columns = (rows[name].astype("str") for name in self.levels)
        labels = reduce(lambda first, second: first + ", " + second, columns)
        return labels.astype(pd.CategoricalDtype(self.conditions)).rename("condition")

    def coding(self, name: str) -> dict[str, dict[str, float]]:
        """Sum contrasts. With two levels the coefficient is their difference, and with more it is
        a level's difference from the mean of all."""
        levels = self.levels[name]
        if len(levels) == 2:
            return self.orthogonal_coding(name)
        return {
            f"[{level}-mean]": dict.fromkeys(levels, 0.0) | {level: 1.0, levels[-1]: -1.0}
            for level in levels[:-1]
        }

    def orthogonal_coding(self, name: str) -> dict[str, dict[str, float]]:
        """Helmert contrasts: each level against the mean of the later ones."""
        levels, coding = self.levels[name], {}
        for place, level in enumerate(levels[:-1]):
            later = levels[place + 1 :]
            weights = dict.fromkeys(levels, 0.0) | dict.fromkeys(later, -1 / (len(later) + 1))
            weights[level] = len(later) / (len(later) + 1)
            coding[f"[{level}-{later[0] if len(later) == 1 else 'later'}]"] = weights
        return coding

    def contrasts(self, term: tuple[str, ...]) -> dict[str, pd.Series]:
        """For each difference between the term's levels, or difference of differences, the weight
        of each condition. The other factors are averaged over."""
        found = {}
        for pairs in product(*(combinations(self.levels[name], 2) for name in term)):
            signs = {name: {a: 1, b: -1} for name, (a, b) in zip(term, pairs, strict=True)}
            of_levels = [
                [signs[name].get(level, 0) if name in term else 1 / len(levels) for level in levels]
                for name, levels in self.levels.items()
            ]
            labels = [f"({a} - {b})" if len(term) > 1 else f"{a} - {b}" for a, b in pairs]
            weights = [prod(each) for each in product(*of_levels)]
            found[" x ".join(labels)] = pd.Series(weights, self.conditions)
        return found

    def table(self) -> pd.DataFrame:
        """A row for each factor: its levels, and whether it is within or between each group."""
        return pd.DataFrame(
            {"factor": name, "count": len(levels), "levels": ", ".join(levels)}
            | {"first": levels[0], "last": levels[-1]}
            | {f"{g}s": "within" if own[name] else "between" for g, own in self.varying.items()}
            for name, levels in self.levels.items()
        )

    def cells(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The numbers of trials, readers and items in each condition."""
        cells = trials.groupby(self.condition_of(trials), observed=False)
        counts = {f"{group}s": cells[group].nunique() for group in self.varying}
        return pd.DataFrame({"trials": cells.size(), **counts}).reset_index()

    def faults(self, trials: pd.DataFrame) -> Iterator[str]:
        """What a researcher should know before trusting the results. No reader is named."""
        counts = self.cells(trials).set_index("condition")["trials"]
        if empty := list(counts.index[counts == 0]):
            yield (
                f"No trial is in the condition {'; '.join(empty)}, so the factors are not fully "
                "crossed, and some effects cannot be estimated."
            )
        counts = counts[counts > 0]
        if counts.min() < _UNBALANCED * counts.max():
            yield (
                f"The design is unbalanced: {counts.idxmin()} has {counts.min():,} trials, and "
                f"{counts.idxmax()} has {counts.max():,}. The tests weight the conditions equally."
            )
        for group, shares in self.varying.items():
            for name in [name for name, share in shares.items() if 0 < share < 0.9]:
                yield (
                    f"{name} varies within only {shares[name]:.0%} of the {group}s. If fillers or "
                    "another experiment are among the rows, list its levels under `factors`."
                )
        if "reader" in trials and (repeats := trials.duplicated(list(GROUPS)).mean()):
            yield f"In {repeats:.1%} of the trials, a reader saw an item for a second time."
