"""Marginal means, and the differences and slopes between them, on both scales."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import level_name
from readlab.expressions.syntax import deparse, names_in
from readlab.expressions.values import column
from readlab.stats.corrections import adjust_p
from readlab.stats.formula.coding import scheme_for
from readlab.stats.formula.contrasts import contrast_matrix
from readlab.stats.formula.terms import term_name
from readlab.stats.marginal.grid import Grid
from readlab.stats.marginal.scale import back_transformation
from readlab.stats.mixed.estimates import on_one_thread

MAX_CONTRASTS = 5_000
_STEP = 1e-4  # In standard deviations, to either side of the point at which a slope is taken.

Weights = Mapping[str, Mapping[Any, float]]
"""For each contrast's name, a weight for each level. A cell is written as in "a1:b2"."""
_Contrasts = dict[str, np.ndarray]


@on_one_thread
def marginal_means(grid: Grid, factors: str, level: float) -> pd.DataFrame:
    cells, rows, offsets = grid.cells(_names(grid, factors.replace("*", ":")))
    means = _inference(grid, rows, rows @ grid.solution.beta + offsets, level)
    undo = back_transformation(grid.design)
    middle, *ends = (undo(means[name].to_numpy()) for name in ("estimate", "lower", "upper"))
    # A reciprocal turns an interval round, and has none that runs across 0.
    is_whole = (ends[0] - middle) * (ends[1] - middle) <= 0
    lower, upper = np.where(is_whole, np.sort(ends, axis=0), np.nan)
    means = means.assign(response=middle, response_lower=lower, response_upper=upper)
    return _beside(cells, means)


@on_one_thread
def comparisons(grid: Grid, what: str, weights: Weights | None, level: float) -> pd.DataFrame:
    compared, _, within = what.partition("|")
    parts = [_names(grid, part) for part in compared.split("*")]
    by = _names(grid, within.replace("*", ":")) if within else []
    if weights and len(parts) > 1:
        raise ReadlabError(f"Weights are for cells. Write {compared.replace('*', ':')}.")
    table = _compared(grid, parts, by, weights, level)
    table.insert(list(table).index("p") + 1, "p_holm", adjust_p(table["p"]))
    return table


@on_one_thread
def term_effects(grid: Grid, level: float) -> pd.DataFrame:
    """A two-level factor's effect has the sign of its coefficient."""
    encoder = grid.design.encoder
    for node, factor in encoder.factors.items():
        name = names_in(node)[0]
        if factor and len(factor.levels) == 2 and len(grid.values.get(name, [])) == 2:
            coding = contrast_matrix(deparse(node), factor, scheme_for(node, encoder.contrasts))[0]
            coded = dict(zip(factor.levels, coding[:, 0], strict=True))
            grid.values[name].sort(key=lambda value: -coded.get(level_name(value), 0))
    # x and I(x^2) have one slope between them.
    terms: dict[tuple[str, ...], list[str]] = {}
    for term in encoder.formula.fixed.terms:
        names = tuple(dict.fromkeys(name for node in term for name in names_in(node)))
        terms.setdefault(names, []).append(term_name(term))
    tables = []
    for names, labels in terms.items():
        if all(name in grid.graded or len(grid.values[name]) > 1 for name in names):
            tables.append(_compared(grid, [[name] for name in names], [], None, level))
            tables[-1].insert(0, "term", " + ".join(labels))
    if not tables:
        raise ReadlabError("The model has no fixed effect but the intercept.")
    return pd.concat(tables, ignore_index=True)


def _names(grid: Grid, text: str) -> list[str]:
    return [grid.named(name) for name in text.split(":")]


def _compared(
    grid: Grid, parts: list[list[str]], by: list[str], weights: Weights | None, level: float
) -> pd.DataFrame:
    """The products of each part's contrasts, within each cell of `by`."""
    values: dict[str, list[Any]] = {}
    each = [_contrasts_of(grid, part, weights, values) for part in parts]
    _check_count(int(np.prod([len(contrasts) for contrasts in each])))
    labels = [
        " x ".join(f"({label})" if len(parts) > 1 else label for label in chosen)
        for chosen in product(*each)
    ]
    # The first part's levels vary fastest in the cells.
    within = np.array([reduce(np.kron, w[::-1]) for w in product(*(c.values() for c in each))])
    cells, rows, offsets = grid.cells([*(name for part in parts for name in part), *by], values)
    groups = cells[by][:: within.shape[1]]
    _check_count(len(groups) * len(within))
    combined = np.kron(np.eye(len(groups)), within)
    means = rows @ grid.solution.beta + offsets
    table = _inference(grid, combined @ rows, combined @ means, level)
    statistic = table["estimate"] / table["se"]
    table.insert(3, "statistic", statistic)
    table.insert(4, "p", 2 * stdtr(table["df"], -statistic.abs()))
    table.insert(0, "contrast", labels * len(groups))
    # The delta method: near the means, the back-transformed contrast is a linear one.
    undo, step = back_transformation(grid.design), 1e-6 * (np.abs(means) + 1e-3)
    slopes = (undo(means + step) - undo(means - step)) / (2 * step)
    own = _inference(grid, combined * slopes @ rows, combined @ undo(means), level)
    own = own.drop(columns="df").add_prefix("response_")
    table = table.join(own.rename(columns={"response_estimate": "response"}))
    return _beside(groups.iloc[np.arange(len(groups)).repeat(len(within))], table)


def _contrasts_of(
    grid: Grid, names: list[str], weights: Weights | None, values: dict[str, list[Any]]
) -> _Contrasts:
    """Contrasts over the cells of `names`. A slope puts its two points in `values`."""
    (name, *others), points = names, grid.values[names[0]]
    if not others and name in grid.graded and len(points) == 1 and not weights:
        step = _STEP * column(grid.design.table, name).std()
        values[name] = [points[0] - step, points[0] + step]
        return {f"slope of {name}": np.array([-0.5, 0.5]) / step}
    levels = product(*(grid.values[name] for name in reversed(names)))
    labels = [":".join(map(level_name, reversed(cell))) for cell in levels]
    if weights:
        return {label: _weights_of(own, labels) for label, own in weights.items()}
    if len(labels) < 2:
        raise ReadlabError(f"{':'.join(names)} has only one level to compare.")
    _check_count(len(labels) * (len(labels) - 1) // 2)
    order = list(range(len(labels)))
    if not others and type(points[0]) in (int, float) and name not in grid.factors:
        order.reverse()  # The effect of a number is that of raising it.
    shown = [f"({label})" if label.startswith("-") else label for label in labels]
    identity = np.eye(len(labels))
    return {
        f"{shown[a]} - {shown[b]}": identity[a] - identity[b] for a, b in combinations(order, 2)
    }


def _weights_of(weights: Mapping[Any, float], labels: Sequence[str]) -> np.ndarray:
    named = {level_name(label): weight for label, weight in weights.items()}
    for label in set(named).difference(labels):
        raise unknown("level to weight called", label, labels)
    return np.array([named.get(label, 0) for label in labels], float)


def _check_count(count: int) -> None:
    if count > MAX_CONTRASTS:
        raise ReadlabError(f"That makes {count:,} contrasts; the limit is {MAX_CONTRASTS:,}.")


def _inference(grid: Grid, rows: np.ndarray, estimates: np.ndarray, level: float) -> pd.DataFrame:
    """estimate, se, df, lower and upper of combinations of the coefficients."""
    if not 0 < level < 1:
        raise ReadlabError(f"A confidence level lies between 0 and 1, unlike {level}.")
    solution, kept = grid.solution, rows[:, grid.solution.kept]
    with np.errstate(all="ignore"):  # A contrast that the model fixes at 0 has no variance.
        se = np.sqrt(np.sum(kept @ solution.beta_covariance() * kept, axis=1))
        freedom = solution.freedom(kept)
    margin = se * stdtrit(freedom, (1 + level) / 2)
    table = pd.DataFrame({"estimate": estimates, "se": se, "df": freedom})
    table = table.assign(lower=estimates - margin, upper=estimates + margin)
    return table[grid.is_estimable(rows)].reindex(table.index)


def _beside(cells: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """A predictor that is called like a result, such as `response`, gets `_level` added."""
    names = {name: f"{name}_level" for name in cells if name in [*table, "p_holm"]}
    return cells.rename(columns=names).reset_index(drop=True).join(table)
