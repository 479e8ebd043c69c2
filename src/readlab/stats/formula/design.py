"""From a table and a formula to the arrays that a model is fitted to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from readlab.corpus.conditions import meets
from readlab.corpus.levels import Unit, identifying_columns, units_of
from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import Factor, interact
from readlab.expressions.syntax import Call, Name, Node, deparse, names_in, parse
from readlab.expressions.values import Evaluator, column, is_missing
from readlab.io.columns import plain
from readlab.stats.formula.coding import Matrix, Variables, model_matrix, scheme_for
from readlab.stats.formula.contrasts import Contrasts
from readlab.stats.formula.response import Rows, complete, finite, read_response
from readlab.stats.formula.terms import Bar, Formula, Term, read_formula

FAMILIES = ("gaussian", "binomial")


@dataclass(frozen=True)
class RandomTerm:
    """Columns whose coefficients vary by the levels of a group, with one covariance matrix."""

    group: str
    factor: Factor
    columns: Matrix


@dataclass(frozen=True)
class Predictors:
    fixed: Matrix
    random: list[RandomTerm]
    offset: np.ndarray

    def take(self, rows: np.ndarray) -> "Predictors":
        def cut(matrix: Matrix) -> Matrix:
            return replace(matrix, values=matrix.values[rows])

        random = [RandomTerm(t.group, t.factor.take(rows), cut(t.columns)) for t in self.random]
        return Predictors(cut(self.fixed), random, self.offset[rows])


@dataclass
class Encoder:
    """Codes predictors, and codes later tables with the first one's levels, centres and scales."""

    formula: Formula
    contrasts: Contrasts
    learned: dict[Node, Any] = field(default_factory=dict)
    factors: dict[Node, Factor | None] = field(default_factory=dict)
    order: list[int] = field(default_factory=list)
    scheme: str | None = None  # In place of all the fixed effects' contrasts.

    def encode(self, table: pd.DataFrame, rows: Rows, random: bool = True) -> Predictors:
        """Like R, this transforms whole columns before it selects the rows."""
        evaluator = Evaluator(table, self.learned)
        bars = self.formula.bars if random else ()
        nodes = dict.fromkeys(_variables(self.formula, bars))
        variables: Variables = {node: self._variable(evaluator, node, rows) for node in nodes}
        groups = {
            by: reduce(interact, (complete(evaluator.factor(node), node, rows) for node in by))
            for by in dict.fromkeys(bar.by for bar in bars)
        }
        count = len(table.index[rows])
        terms = []
        for bar in bars:
            matrix = model_matrix(bar.effects, variables, count, self.contrasts)
            parts = matrix.columns() if bar.diagonal else [matrix]
            terms += [RandomTerm(bar.group, groups[bar.by], part) for part in parts]
        if random:
            # lme4 lists the terms with most levels first. Later tables keep the first one's order.
            sizes = [-len(term.factor.levels) for term in terms]
            self.order = self.order or np.argsort(sizes, kind="stable").tolist()
            terms = [terms[position] for position in self.order]
        offset = np.zeros(count)
        for node in self.formula.offsets:
            offset += finite(evaluator.numbers(node) + np.zeros(len(table)), node, rows, table)
        fixed = model_matrix(self.formula.fixed, variables, count, self.contrasts, self.scheme)
        return Predictors(fixed, terms, offset)

    def _variable(self, evaluator: Evaluator, node: Node, rows: Rows) -> np.ndarray | Factor:
        value: np.ndarray | Factor
        if node in self.factors:
            value = evaluator.factor(node) if self.factors[node] else evaluator.numbers(node)
        elif isinstance(node, Name) and scheme_for(node, self.contrasts) is not None:
            value = evaluator.factor(node)
        else:
            value = evaluator.variable(node)
        if not isinstance(value, Factor):
            self.factors[node] = None
            return finite(value, node, rows, evaluator.table)
        value = complete(value, node, rows)
        known = self.factors[node] = self.factors.get(node) or replace(value, codes=np.empty(0))
        if new := set(value.levels) - set(known.levels):
            raise unknown(f"fitted level of {deparse(node)} called", min(new), known.levels)
        return replace(value.with_levels(known.levels), ordered=known.ordered)


@dataclass(frozen=True)
class Design:
    encoder: Encoder
    family: str
    predictors: Predictors
    response: np.ndarray  # For a binomial model, the number of successes.
    trials: np.ndarray | None  # None for a Gaussian model.
    weights: np.ndarray | None  # A Gaussian model's: a row's residual variance is σ² over its own.
    source: pd.DataFrame  # The formula's columns and those that identify readers, words and so on.
    rows: np.ndarray  # The positions in `source` of the rows used.
    dropped: dict[str, int]

    @property
    def index(self) -> pd.Index:
        """The table's labels for the rows used."""
        return self.source.index[self.rows]

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.source if len(self.rows) == len(self.source) else self.source.iloc[self.rows]

    @cached_property
    def units(self) -> list[Unit]:
        return units_of(self.table)

    def values_of(self, term: Term) -> np.ndarray:
        """The columns of the fixed-effects matrix that belong to a term."""
        fixed = self.predictors.fixed
        start = fixed.terms.index(term)
        return fixed.values[:, start : start + fixed.terms.count(term)]

    @staticmethod
    def has_slope(random: RandomTerm, term: Term) -> bool:
        """Whether a random term has the slope of a term, however that is scaled."""

        def columns(term: Term) -> set[str]:
            return {name for node in term for name in names_in(node)}

        return columns(term) in map(columns, random.columns.terms)

    def take(self, rows: np.ndarray) -> "Design":
        return replace(
            self,
            predictors=self.predictors.take(rows),
            response=self.response[rows],
            trials=None if self.trials is None else self.trials[rows],
            weights=None if self.weights is None else self.weights[rows],
            rows=self.rows[rows],
        )


def build_designs(
    table: pd.DataFrame,
    formulas: Iterable[str],
    *,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
    weights: str | None = None,
    also_needed: Sequence[str] = (),
) -> Iterator[Design]:
    """Yield a design for each formula, all on the rows that are complete for every one."""
    table = as_table(table)
    if family not in FAMILIES:
        raise unknown("family", family, FAMILIES)
    parsed = [read_formula(formula) for formula in formulas]
    _check_contrasts(parsed, contrasts or {})
    weight = None if weights is None else _column_or_expression(table, weights)
    extra = [*map(Name, also_needed), *([weight] if weight else [])]
    also_needed = [name for node in extra for name in names_in(node)]
    needed = list(dict.fromkeys([*(name for f in parsed for name in f.columns), *also_needed]))
    kept = [column(table, name).name for name in needed]
    kept = list(
        dict.fromkeys(
            [*kept, *identifying_columns(table.columns.drop_duplicates(keep=False)).values()]
        )
    )
    dropped: dict[str, int] = {}
    if where is not None:
        selected = meets(table, where).to_numpy()
        dropped[f"not {where}"] = len(table) - int(selected.sum())
        table = table.loc[selected, kept]
    else:
        table = table[kept]
    nodes = [*(node for f in parsed for node in _nodes(f)), *extra]
    rows, missing = complete_rows(Evaluator(table, {}), nodes)
    dropped = {reason: count for reason, count in (dropped | missing).items() if count}
    used = np.arange(len(table))[rows]
    if not len(used):
        raise ReadlabError(f"No rows are left to fit: {describe(dropped) or 'the table is empty'}.")
    for formula in parsed:
        encoder = Encoder(formula, contrasts or {})
        evaluator = Evaluator(table, encoder.learned)
        outcome = read_response(evaluator, formula.response, weight, rows, family)
        predictors = encoder.encode(table, rows)
        yield Design(encoder, family, predictors, *outcome, table, used, dropped)


def _column_or_expression(table: pd.DataFrame, text: str) -> Node:
    return Name(text) if plain(text) in map(plain, table.columns) else parse(text)


def with_offset(table: pd.DataFrame, formula: str, offset: str | None) -> str:
    """The formula with `offset`, a column or an expression, as a term."""
    if offset is None:
        return formula
    return f"{formula} + offset({deparse(_column_or_expression(as_table(table), offset))})"


def as_table(table: object) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise ReadlabError("The table comes first, as a pandas DataFrame, and the formula second.")
    return table


def complete_rows(evaluator: Evaluator, nodes: Iterable[Node]) -> tuple[Rows, dict[str, int]]:
    """The rows with every value, and the others counted under the first column that they lack."""
    whole = np.ones(len(evaluator.table), bool)
    dropped: dict[str, int] = {}
    for node in dict.fromkeys(nodes):
        for name in names_in(node):
            lost = column(evaluator.table, name).isna().to_numpy() & whole
            if lost.any() and not isinstance(node, Name):
                # ifelse(first, 0, previous) has a value even where `previous` has none.
                lost &= is_missing(evaluator.value(node))
            if lost.any():
                dropped[f"missing {name}"] = dropped.get(f"missing {name}", 0) + int(lost.sum())
                whole &= ~lost
    return np.flatnonzero(whole) if dropped else slice(None), dropped


def predictor_nodes(formula: Formula, random: bool = True) -> list[Node]:
    bars = formula.bars if random else ()
    groups = [node for bar in bars for node in bar.by]
    return [*_variables(formula, bars), *formula.offsets, *groups]


def _nodes(formula: Formula) -> list[Node]:
    match formula.response:
        case Call("cbind", counts):
            return [*counts, *predictor_nodes(formula)]
    return [formula.response, *predictor_nodes(formula)]


def describe(dropped: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def _variables(formula: Formula, bars: Iterable[Bar]) -> list[Node]:
    sides = [formula.fixed, *(bar.effects for bar in bars)]
    return [node for side in sides for term in side.terms for node in term]


def _check_contrasts(formulas: list[Formula], contrasts: Contrasts) -> None:
    nodes = [node for f in formulas for node in _variables(f, f.bars)]
    known = [name for node in nodes for name in [deparse(node), *names_in(node)]]
    for name in contrasts:
        if plain(name) not in map(plain, known):
            raise unknown("predictor in the formula called", name, known)
