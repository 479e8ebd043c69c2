"""Building a model whose tests keep their false-positive rate, from the levels of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from readlab.corpus.conditions import derive
from readlab.corpus.levels import Unit, at_own_level, units_of
from readlab.errors import ReadlabError
from readlab.expressions.syntax import Name, deparse
from readlab.expressions.values import column
from readlab.io.columns import plain
from readlab.stats.formula.design import build_designs
from readlab.stats.shortfalls import (
    group_name,
    is_condition,
    lag_of,
    lagged_like,
    missing_terms,
    sharing_units,
    shortfalls,
)

# Fewer texts than this say too little about their variance to be worth a term of their own.
_ENOUGH_TEXTS = 5
_MOST_LEVELS = 12  # Of a column that may be a design's factor.
_ALIKE = 0.2  # The share of a predictor's variance that lies between spellings.
_RESPONSE = "the response"
_POSITION = re.compile("position|index")


def family_of(table: pd.DataFrame, measure: str) -> str:
    """Binomial for a measure that is true or false, or 0 or 1, and otherwise Gaussian."""
    values = _values(table, measure).dropna()
    is_binary = infer_dtype(values) == "boolean" or values.isin([0, 1]).all()
    return "binomial" if is_binary else "gaussian"


def lagged_controls(predictors: Iterable[str], controls: Iterable[str]) -> list[str]:
    """The controls at each lag that a predictor has: `length_prev1` for `surprisal_prev1`.

    A position is left out, since the previous word's is this word's less one.
    """
    examples = {lag_of(name): name for name in predictors if lag_of(name)}
    controls = list(controls)
    sources = [name for name in controls if not lag_of(name) and not _POSITION.search(plain(name))]
    lagged = [lagged_like(examples[lag], name) for lag in sorted(examples) for name in sources]
    return [name for name in lagged if name not in controls]


def terms_lacking(table: pd.DataFrame, formula: str, family: str = "gaussian") -> list[str]:
    """The `missing_terms` that a fit of the formula would have, without the work of fitting."""
    (design,) = build_designs(table, [formula], family=family)
    return missing_terms(shortfalls(design))


def calibrated_formula(
    table: pd.DataFrame,
    measure: str,
    predictors: Sequence[str],
    controls: Sequence[str] = (),
    *,
    log: bool | None = None,
    baseline: bool = False,
) -> str:
    """A formula that tests the predictors at the nominal rate, for the rows of `at_own_level`.

    It has the controls, also at each lag of a predictor; an intercept for each unit that has
    several rows; and the predictors' slopes by reader and, for conditions, by item.

    Args:
        table: The rows to fit, with every column, `lagged_controls` included.
        measure: A column, or a response such as "log(rt)". Fit with its `family_of`.
        predictors: The columns to test. "a:b" is an interaction.
        controls: The columns to hold constant.
        log: Whether to take the measure's logarithm. By default, for a column above 0.
        baseline: Leave out the predictors and their slopes, for a comparison of models.
    """
    controls = [name for name in controls if name not in predictors]
    terms = [_columns_in(table, name) for name in predictors]
    tested = [name for term in terms for name in term]
    # A control that is the same throughout a sentence would only repeat itself at a lag.
    lagged = lagged_controls(tested, _of_words(table, controls) if any(map(lag_of, tested)) else [])
    controls += [name for name in lagged if name not in predictors]
    used = list(dict.fromkeys([*controls, *tested]))
    is_column = _has(table, measure)
    table = table.assign(**{_RESPONSE: _values(table, measure)})
    rows = at_own_level(table, _RESPONSE, used).dropna(subset=[_RESPONSE, *used])
    if rows.empty:
        raise ReadlabError(f"No row has all of {', '.join([measure, *used])}.")
    if log is None and is_column and family_of(rows, _RESPONSE) == "gaussian":
        log = is_numeric_dtype(rows[_RESPONSE]) and rows[_RESPONSE].min() > 0
    structure = _Structure(rows, units_of(rows))
    random = structure.random_terms(terms, controls, slopes=not baseline)
    fixed = [*map(_quoted, controls), *([] if baseline else map(_term, terms))]
    response = _quoted(measure) if is_column else measure
    response = f"log({response})" if log else response
    return f"{response} ~ {' + '.join([*(fixed or ['1']), *random])}"


def _has(table: pd.DataFrame, name: str) -> bool:
    return plain(name) in map(plain, table.columns)


def _values(table: pd.DataFrame, measure: str) -> pd.Series:
    return column(table, measure) if _has(table, measure) else derive(table, measure)


def _quoted(name: str) -> str:
    return deparse(Name(name))


def _term(columns: Iterable[str]) -> str:
    return ":".join(map(_quoted, columns))


def _columns_in(table: pd.DataFrame, term: str) -> tuple[str, ...]:
    return (term,) if _has(table, term) else tuple(term.split(":"))


def _of_words(table: pd.DataFrame, names: list[str]) -> list[str]:
    units = [unit for unit in units_of(table) if unit.level != "word" and unit.is_repeated]
    codes = {name: pd.factorize(column(table, name))[0] for name in names}
    return [name for name in names if not any(unit.shares(codes[name]) for unit in units)]


@dataclass
class _Structure:
    """Chooses the random effects for complete rows."""

    rows: pd.DataFrame
    units: list[Unit]

    def random_terms(
        self, terms: list[tuple[str, ...]], controls: list[str], slopes: bool
    ) -> list[str]:
        shared = {term: sharing_units(self.units, self._codes(term)) for term in terms}
        self._refuse_confounded(shared)
        needed = {unit for units in shared.values() for unit in units}
        needed |= {u for name in controls for u in sharing_units(self.units, self._codes([name]))}
        by_item = self._conditions(shared) if slopes else []
        groups: list[Unit] = []
        for unit in self.units:
            is_optional = unit.level == "trial" or (
                unit.level == "text" and unit.count < _ENOUGH_TEXTS
            )
            if not unit.is_repeated or (is_optional and unit not in needed):
                continue
            if not any(unit.count == other.count and unit.lies_in(other) for other in groups):
                groups.append(unit)
        random = []
        for unit in sorted(groups, key=lambda unit: unit.level != "reader"):
            if unit.level == "sentence" and any(unit in shared[term] for term in by_item):
                continue  # The slopes by item already give each version an effect of its own.
            varying = {"reader": terms if slopes else [], "item": by_item}.get(unit.level, [])
            random += self._by(unit, varying)
        of_words = [term for term in terms if all(unit.level == "word" for unit in shared[term])]
        return random + self._by_word_type(of_words)

    def _codes(self, columns: Iterable[str]) -> np.ndarray:
        return np.column_stack([pd.factorize(self.rows[name])[0] for name in columns])

    def _refuse_confounded(self, shared: dict[tuple[str, ...], list[Unit]]) -> None:
        for term, units in shared.items():
            for unit in units:
                if unit.count < 3 and self._codes(term).any():
                    raise ReadlabError(
                        f"{_term(term)} has one value for each {unit.level}, and there are only "
                        f"{unit.count}, so its effect cannot be told from any other difference "
                        "between them. Make it a control, or leave it out."
                    )

    def _conditions(self, shared: dict[tuple[str, ...], list[Unit]]) -> list[tuple[str, ...]]:
        """The terms that get slopes by item: an experiment's conditions and groups of readers.

        There are none if some other term tells an item's versions apart, such as their surprisal.
        The versions then get an intercept each.
        """
        for term, units in shared.items():
            sentences = [unit for unit in units if unit.level == "sentence"]
            if sentences and not is_condition(self._codes(term), sentences[0], self.units):
                return []
        trials = [unit for unit in self.units if unit.level == "trial"][-1:]
        return [
            term
            for term in shared
            if all(unit.shares(self._codes(term)) for unit in trials)
            and all(self.rows[name].nunique() <= _MOST_LEVELS for name in term)
            and any(unit.level == "item" for unit in self.units)
        ]

    def _by(self, unit: Unit, terms: list[tuple[str, ...]]) -> list[str]:
        """An intercept, with slopes for those terms whose every column varies within the unit."""
        terms = [t for t in terms if not any(unit.shares(self._codes([name])) for name in t)]
        factors = [term for term in terms if not all(map(self._is_number, term))]
        names = list({name for term in factors for name in term})
        if names and len(self.rows[names].drop_duplicates()) * unit.count >= len(self.rows):
            # With one row for each member and cell, the highest term's slope is the residual.
            terms = [t for t in terms if t not in factors or len(t) < max(map(len, factors))]
            factors = [term for term in factors if term in terms]
        numbers = [":".join(map(self._centred, term)) for term in terms if term not in factors]
        group = group_name(unit)
        if numbers and not factors:
            return [f"({' + '.join(['1', *numbers])} || {group})"]
        # Uncorrelated slopes of a factor would depend on which of its levels comes first.
        first = f"({' + '.join(['1', *map(_term, factors)])} | {group})"
        return [first, *([f"({' + '.join(['0', *numbers])} || {group})"] if numbers else [])]

    def _is_number(self, name: str) -> bool:
        return is_numeric_dtype(self.rows[name]) and not is_bool_dtype(self.rows[name])

    def _centred(self, name: str) -> str:
        """A slope can be taken as uncorrelated with the intercept only near the column's mean."""
        values = self.rows[name]
        is_centred = abs(values.mean()) < values.std() / 2
        return _quoted(name) if is_centred else f"scale({_quoted(name)})"

    def _by_word_type(self, terms: list[tuple[str, ...]]) -> list[str]:
        """An intercept for each spelling, if a predictor is alike wherever a word occurs.

        Surprisal is: every "the" has a low one, and shares whatever else is odd about "the".
        """
        words = [unit for unit in self.units if unit.level == "word"]
        if not words or "word" not in self.rows:
            return []
        tokens = self.rows.iloc[words[0].first_rows]
        recurrences = len(tokens) - tokens["word"].nunique()
        if not len(tokens) / 10 < recurrences < len(tokens) - 1:
            return []
        for name in {name for term in terms for name in term}:
            values = tokens[name] if self._is_number(name) else pd.factorize(tokens[name])[0]
            values = pd.Series(np.asarray(values, float))
            means = values.groupby(tokens["word"].to_numpy()).transform("mean")
            if ((values - means) ** 2).sum() / recurrences < (1 - _ALIKE) * values.var():
                return ["(1 | word)"]
        return []
