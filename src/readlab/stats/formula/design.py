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
from readlab.expressions.syntax import Call, Name, Node, deparse, names_in
from readlab.expressions.values import Evaluator, column, is_missing
from readlab.io.columns import plain
from readlab.stats.formula.coding import Matrix, Variables, model_matrix, scheme_for
from readlab.stats.formula.contrasts import Contrasts
from readlab.stats.formula.terms import Bar, Formula, Term, read_formula

FAMILIES = ("gaussian", "binomial")

Rows = np.ndarray | slice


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

    def take(self, rows: np.ndarray) -> "Predictors":
        def cut(matrix: Matrix) -> Matrix:
            return replace(matrix, values=matrix.values[rows])

        random = [RandomTerm(t.group, t.factor.take(rows), cut(t.columns)) for t in self.random]
        return Predictors(cut(self.fixed), random)


@dataclass
class Encoder:
    """Codes predictors, and codes later tables with the first one's levels, centres and scales."""

    formula: Formula
    contrasts: Contrasts
    learned: dict[Node, Any] = field(default_factory=dict)
    factors: dict[Node, Factor | None] = field(default_factory=dict)
    order: list[int] = field(default_factory=list)

    def encode(self, table: pd.DataFrame, rows: Rows, random: bool = True) -> Predictors:
        """Like R, this transforms whole columns before it selects the rows."""
        evaluator = Evaluator(table, self.learned)
        bars = self.formula.bars if random else ()
        nodes = dict.fromkeys(_variables(self.formula, bars))
        variables: Variables = {node: self._variable(evaluator, node, rows) for node in nodes}
        groups = {
            by: reduce(interact, (_complete(evaluator.factor(node), node, rows) for node in by))
            for by in dict.fromkeys(bar.by for bar in bars)
        }
        count = len(table.index[rows])
        terms = [
            RandomTerm(
                bar.group,
                groups[bar.by],
                model_matrix(bar.effects, variables, count, self.contrasts),
            )
            for bar in bars
        ]
        if random:
            # lme4 lists the terms with most levels first. Later tables keep the first one's order.
            sizes = [-len(term.factor.levels) for term in terms]
            self.order = self.order or np.argsort(sizes, kind="stable").tolist()
            terms = [terms[position] for position in self.order]
        return Predictors(model_matrix(self.formula.fixed, variables, count, self.contrasts), terms)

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
            return _finite(value, node, rows, evaluator.table)
        value = _complete(value, node, rows)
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
            rows=self.rows[rows],
        )


def build_designs(
    table: pd.DataFrame,
    formulas: Iterable[str],
    *,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
    also_needed: Sequence[str] = (),
) -> Iterator[Design]:
    """Yield a design for each formula, all on the rows that are complete for every one."""
    table = as_table(table)
    if family not in FAMILIES:
        raise unknown("family", family, FAMILIES)
    parsed = [read_formula(formula) for formula in formulas]
    _check_contrasts(parsed, contrasts or {})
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
    nodes = [*(node for f in parsed for node in _nodes(f)), *map(Name, also_needed)]
    rows, missing = complete_rows(Evaluator(table, {}), nodes)
    dropped = {reason: count for reason, count in (dropped | missing).items() if count}
    used = np.arange(len(table))[rows]
    if not len(used):
        raise ReadlabError(f"No rows are left to fit: {describe(dropped) or 'the table is empty'}.")
    for formula in parsed:
        encoder = Encoder(formula, contrasts or {})
        response, trials = _response(Evaluator(table, {}), formula.response, rows, family)
        predictors = encoder.encode(table, rows)
        yield Design(encoder, family, predictors, response, trials, table, used, dropped)


def as_table(table: object) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise ReadlabError("The table comes first, as a pandas DataFrame, and the formula second.")
    return table


def complete_rows(evaluator: Evaluator, nodes: Iterable[Node]) -> tuple[Rows, dict[str, int]]:
    """The rows with every value, and the others counted under the first column that they lack."""
    complete = np.ones(len(evaluator.table), bool)
    dropped: dict[str, int] = {}
    for node in dict.fromkeys(nodes):
        for name in names_in(node):
            lost = column(evaluator.table, name).isna().to_numpy() & complete
            if lost.any() and not isinstance(node, Name):
                # ifelse(first, 0, previous) has a value even where `previous` has none.
                lost &= is_missing(evaluator.value(node))
            if lost.any():
                dropped[f"missing {name}"] = dropped.get(f"missing {name}", 0) + int(lost.sum())
                complete &= ~lost
    return np.flatnonzero(complete) if dropped else slice(None), dropped


def predictor_nodes(formula: Formula, random: bool = True) -> list[Node]:
    bars = formula.bars if random else ()
    return _variables(formula, bars) + [node for bar in bars for node in bar.by]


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


def _complete(factor: Factor, node: Node, rows: Rows) -> Factor:
    if (factor.codes[rows] < 0).any():
        raise ReadlabError(f"{deparse(node)} is undefined in some rows.")
    return factor.take(rows)


def _finite(values: np.ndarray, node: Node, rows: Rows, table: pd.DataFrame) -> np.ndarray:
    values = values[rows]
    if np.isfinite(values).all():
        return values
    bad = ~np.isfinite(values).reshape(len(values), -1).all(axis=1)
    example = (
        table[[column(table, name).name for name in names_in(node)]].iloc[rows].iloc[bad.argmax()]
    )
    shown = " and ".join(f"{name} is {value}" for name, value in example.items())
    advice = "Remove those rows."
    if len(example) == 1 and example.iloc[0] == 0:
        condition = f"{deparse(Name(example.index[0]))} > 0"
        advice = f"If 0 means not fixated, leave those rows out: where={condition!r}, or --where."
    raise ReadlabError(
        f"{deparse(node)} is infinite or undefined in {bad.sum():,} of the rows, as where "
        f"{shown}. {advice}"
    )


def _response(
    evaluator: Evaluator, node: Node, rows: Rows, family: str
) -> tuple[np.ndarray, np.ndarray | None]:
    def numbers(part: Node) -> np.ndarray:
        values = evaluator.numbers(part)
        if values.shape != (len(evaluator.table),):
            raise ReadlabError(f"The response {deparse(part)} must be one column.")
        return _finite(values, part, rows, evaluator.table).copy()

    name = deparse(node)
    if isinstance(node, Call) and node.function == "cbind":
        if family != "binomial" or len(node.arguments) != 2:
            raise ReadlabError("cbind(successes, failures) is the response of a binomial model.")
        successes, failures = counts = np.array([numbers(part) for part in node.arguments])
        if (counts < 0).any() or (counts % 1).any() or not (successes + failures).all():
            raise ReadlabError(f"{name} must hold counts, with at least one trial in each row.")
        return successes, successes + failures
    if family == "gaussian":
        return numbers(node), None
    value = evaluator.variable(node)
    if isinstance(value, Factor):
        value = _complete(value, node, rows)
    outcome = value.codes.astype(float) if isinstance(value, Factor) else numbers(node)
    if not np.isin(outcome, (0, 1)).all():
        raise ReadlabError(
            f"A binomial response is 0 or 1, true or false, or has two levels, but {name} has "
            "other values. Write a condition such as I(rt == 0), or cbind(successes, failures)."
        )
    return outcome, np.ones(len(outcome))
