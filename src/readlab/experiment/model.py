"""The model of one region: its formula, and the rule by which it may be simplified."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from readlab.corpus.levels import identifying_columns
from readlab.experiment.design import GROUPS, Design
from readlab.experiment.samples import Sample
from readlab.experiment.settings import MEASURE, FactorialSettings
from readlab.expressions.syntax import Name, deparse, names_in
from readlab.io.columns import plain
from readlab.stats.calibration import terms_lacking
from readlab.stats.fitting import Fit
from readlab.stats.formula.design import build_designs
from readlab.stats.formula.terms import read_formula
from readlab.stats.mixed.estimates import estimate
from readlab.stats.shortfalls import shortfalls

Term = tuple[str, ...]
Slopes = dict[str, list[Term]]

_RESPONSES = {"log": "log({})", "reciprocal": "I(-1000/{})"}


@dataclass(frozen=True)
class Model:
    """`removed` are the slopes that the rule took out, and `lacking` those that a user's formula
    could have had. Each reads like "a:b by item". The `covariates` are terms with no slopes, whose
    tests could not be trusted."""

    sample: Sample
    fit: Fit
    removed: list[str]
    lacking: list[str]
    covariates: list[str]

    def without_covariates(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[~table["term"].isin(self.covariates)]


@dataclass(frozen=True)
class Plan:
    """How to model one sample."""

    sample: Sample
    design: Design
    settings: FactorialSettings

    def fitted(self) -> Model:
        """The fullest model that converges.

        A singular fit is kept, since a variance of 0 removes its slope by itself. Only a fit that
        fails loses slopes, one at a time and in a fixed order: those of the highest interaction
        first, and those by item before those by reader. No estimate or p value plays a part.
        """
        slopes = self.slopes(self.design.terms)
        first = fit = self._fit(self.formula(slopes))
        if self.settings.formula:
            return Model(self.sample, fit, [], self._lacking(fit.formula), [])
        order = [(group, term) for group in reversed(slopes) for term in reversed(slopes[group])]
        removed = []
        for group, term in sorted(order, key=lambda slope: -len(slope[1])):
            if fit.converged:
                break
            slopes[group].remove(term)
            removed.append(_described(term, group))
            fit = self._fit(self.formula(slopes))
        if not fit.converged:
            fit, removed = first, []
        covariates = list(map(self._covariate, self.settings.covariates))
        return Model(self.sample, fit, removed, [], covariates)

    def slopes(self, terms: list[Term]) -> Slopes:
        """For each group that has several rows a member, the terms that vary within members."""
        rows, slopes = self.sample.rows, {}
        for group in [group for group in GROUPS if 1 < rows[group].nunique() < len(rows)]:
            members = rows.groupby(group)
            varies = {n: members[n].nunique().max() > 1 for n in {n for t in terms for n in t}}
            # With one row for each member and cell, the highest term's slope is the residual.
            slopes[group] = [
                term
                for term in terms
                if all(varies[name] for name in term) and rows.duplicated([group, *term]).any()
            ]
        return slopes

    def formula(self, slopes: Slopes | None = None) -> str:
        measure = self.sample.measure
        if self.settings.formula:
            return self.settings.formula.replace(MEASURE, _quoted(measure.name))
        response = _RESPONSES.get(measure.scale, "{}").format(_quoted(measure.name))
        parts = [" * ".join(map(_quoted, self.design.levels))]
        parts += map(self._covariate, self.settings.covariates)
        for group, terms in (slopes or self.slopes(self.design.terms)).items():
            names = [self._in_slopes(term[0]) for term in terms if len(term) == 1]
            written = [":".join(map(self._in_slopes, term)) for term in terms]
            is_whole = len(terms) == 2 ** len(names) - 1
            effects = " * ".join(names) if is_whole else " + ".join(written)
            parts.append(f"diag({effects} | {group})" if terms else f"(1 | {group})")
        formula = f"{response} ~ {' + '.join(parts)}"
        # The slopes by item may not cover all that the readers of one sentence have in common.
        lacking = terms_lacking(self.sample.rows, formula, measure.family)
        return " + ".join([formula, *(term for term in lacking if term.startswith("(1 |"))])

    def options(self, formula: str) -> dict[str, Any]:
        """The keywords with which to fit the formula."""
        used = set(map(plain, read_formula(formula).columns))
        contrasts: dict[str, Any] = {}
        for name in self.design.levels:
            if plain(name) in used and not self._has_own_contrasts(name):
                contrasts[_quoted(name)] = self.design.coding(name)
            if (recoded := f"factor({_quoted(name)})") in formula and not self.settings.formula:
                contrasts[recoded] = self.design.orthogonal_coding(name)
        return {
            "family": self.sample.measure.family,
            "contrasts": contrasts | self.settings.contrasts,
        }

    def check(self) -> None:
        """Raise what a fit would, without the work of fitting."""
        formula = self.formula()
        list(build_designs(self.sample.rows, [formula], **self.options(formula)))

    def _fit(self, formula: str) -> Fit:
        # `fit` would log a warning for each model that the rule then replaces.
        (design,) = build_designs(self.sample.rows, [formula], **self.options(formula))
        return Fit(design, estimate(design, ml=False), shortfalls(design))

    def _has_own_contrasts(self, name: str) -> bool:
        return plain(name) in map(plain, self.settings.contrasts)

    def _in_slopes(self, name: str) -> str:
        """Slopes can be taken as uncorrelated only under orthogonal contrasts. A factor that has
        others enters them as factor(name), which is coded separately."""
        is_orthogonal = len(self.design.levels[name]) == 2 and not self._has_own_contrasts(name)
        return _quoted(name) if is_orthogonal else f"factor({_quoted(name)})"

    def _covariate(self, name: str) -> str:
        values = self.sample.rows[name]
        is_graded = is_numeric_dtype(values) and not is_bool_dtype(values) and values.nunique() > 1
        return f"scale({_quoted(name)})" if is_graded else _quoted(name)

    def _lacking(self, text: str) -> list[str]:
        """The slopes of conditions that a user's formula could have, and has not."""
        formula, rows = read_formula(text), self.sample.rows
        spelled = {plain(name): str(name) for name in rows.columns}
        cells = rows.groupby(self.design.condition_of(rows), observed=True)

        def columns(term: Any) -> Term:
            return tuple(sorted(spelled[plain(name)] for node in term for name in names_in(node)))

        terms = map(columns, formula.fixed.terms)
        conditions = [term for term in terms if cells[list(term)].nunique().max().max() == 1]
        has = {
            (role, columns(term))
            for bar in formula.bars
            for role in identifying_columns([bar.group])
            for term in [(), *bar.effects.terms]
        }
        return [
            _described(term, group)
            for group, terms in self.slopes(conditions).items()
            for term in [(), *terms]
            if (group, term) not in has
        ]


def _described(term: Term, group: str) -> str:
    return f"{':'.join(term) or 'an intercept'} by {group}"


def _quoted(name: str) -> str:
    return deparse(Name(name))
