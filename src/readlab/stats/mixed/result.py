"""A fitted model, as tidy tables."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, rel_entr, stdtr, stdtrit

from readlab.errors import ReadlabError
from readlab.expressions.factors import lookalikes
from readlab.expressions.syntax import deparse
from readlab.expressions.values import Evaluator
from readlab.stats.formula.design import (
    Design,
    Predictors,
    complete_rows,
    describe,
    predictor_nodes,
)
from readlab.stats.marginal.anova import type_three_tests
from readlab.stats.marginal.contrasts import Weights, comparisons, marginal_means, term_effects
from readlab.stats.marginal.grid import At, Grid
from readlab.stats.mixed.estimates import Estimates, on_one_thread
from readlab.stats.mixed.summary import summarise
from readlab.stats.shortfalls import Shortfall, missing_terms


class Fit:
    """A fitted model. Print it for a summary like lmerTest's.

    Attributes:
        n: The number of rows used.
        dropped: The number of rows left out, by reason.
        collinear: Fixed effects left out as constant or as combinations of earlier ones.
        criterion: The REML criterion or, if `ml`, the deviance: -2 times `log_likelihood`.
        converged: Whether the estimates were verified to be an optimum.
        singular: Whether that optimum has a variance of 0 or a perfect correlation.
        missing_terms: What the model lacks for its p values to be trusted; empty if nothing.
        shortfalls: The same, with the reasons and the fixed terms that each affects.
    """

    def __init__(
        self, design: Design, solution: Estimates, shortfalls: Sequence[Shortfall] = ()
    ) -> None:
        self.shortfalls, self.missing_terms = list(shortfalls), missing_terms(shortfalls)
        self.design, self.solution = design, solution
        self.formula = design.encoder.formula.text
        self.family = design.family
        self.ml = solution.ml
        self.n = len(design.response)
        self.dropped = dict(design.dropped)
        self.criterion = solution.criterion
        self.log_likelihood = -solution.criterion / 2
        self.converged = solution.failure is None
        self.singular = solution.singular
        names, random = design.predictors.fixed.names, design.predictors.random
        self.terms = [names[column] for column in solution.kept]
        self.collinear = [name for i, name in enumerate(names) if i not in solution.kept]
        self.groups = {term.group: len(term.factor.levels) for term in random}
        covariances = sum(len(c) * (len(c) + 1) // 2 for c in solution.covariances)
        self.parameter_count = len(self.terms) + covariances + (self.family == "gaussian")
        self.aic = self.criterion + 2 * self.parameter_count
        self.bic = self.criterion + float(np.log(self.n)) * self.parameter_count

    @property
    def estimates(self) -> pd.Series:
        """The fixed effects by term, without the work that degrees of freedom take."""
        return pd.Series(self.solution.beta[self.solution.kept], self.terms, name="estimate")

    @property
    def standard_errors(self) -> pd.Series:
        variances = self.solution.beta_covariance().diagonal()
        return pd.Series(np.sqrt(np.where(variances > 0, variances, np.inf)), self.terms, name="se")

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of the fixed effects."""
        return pd.DataFrame(self.solution.beta_covariance(), self.terms, self.terms, copy=True)

    @property
    def coefficients(self) -> pd.DataFrame:
        """term, estimate, se, statistic, df, p, and the 95% interval's lower and upper."""
        return self.intervals(0.95)

    def intervals(self, level: float) -> pd.DataFrame:
        """`coefficients` at another confidence level. A binomial model's df are infinite."""
        if not 0 < level < 1:
            raise ReadlabError(f"A confidence level lies between 0 and 1, unlike {level}.")
        estimate, se = self.estimates.to_numpy(), self.standard_errors.to_numpy()
        freedom = self.solution.freedom(np.eye(len(self.terms)))
        margin = se * stdtrit(freedom, (1 + level) / 2)
        return pd.DataFrame(
            {
                "term": self.terms,
                "estimate": estimate,
                "se": se,
                "statistic": estimate / se,
                "df": freedom,
                "p": 2 * stdtr(freedom, -np.abs(estimate / se)),
                "lower": estimate - margin,
                "upper": estimate + margin,
            }
        )

    def anova(self) -> pd.DataFrame:
        """A type III test of each whole term: term, statistic, df1, df2 and p.

        The statistic is F with Satterthwaite's df2 or, in a binomial model, Wald's chi-square.
        The tests are the same under any contrasts.
        """
        return type_three_tests(self.design, self.solution)

    def means(self, factors: str, *, at: At | None = None, level: float = 0.95) -> pd.DataFrame:
        """The marginal mean of each level of "a", or of each cell of "a:b".

        Other factors are averaged with equal weights, and numbers are held at their means or at
        the values in `at`. The columns are the factors; estimate, se, df, lower and upper on the
        model's scale; and response, response_lower and response_upper on the measure's own.
        """
        return marginal_means(Grid(self.design, self.solution, at), factors, level)

    def compare(
        self,
        what: str,
        *,
        weights: Weights | None = None,
        at: At | None = None,
        level: float = 0.95,
    ) -> pd.DataFrame:
        """Differences between marginal means, or the slope of a number.

        Args:
            what: "a" for each pair of a factor's levels, or a number's slope; "a:b" for each pair
                of cells; "a*b" for differences of differences. Add "| c" for each level of c.
            weights: Your own contrasts in place of the pairs, as {"name": {"level": weight}}.
            at: Values at which to hold numbers, as {"length": [3, 9]}.
            level: The intervals' confidence level.

        Returns:
            contrast; estimate, se, df, statistic, p, p_holm, lower and upper on the model's scale;
            and response, response_se, response_lower and response_upper in the measure's unit.
        """
        return comparisons(Grid(self.design, self.solution, at), what, weights, level)

    def effects(self, *, level: float = 0.95) -> pd.DataFrame:
        """`compare` for every term, with the column `term`: each effect in the measure's unit."""
        return term_effects(Grid(self.design, self.solution), level)

    @property
    def variances(self) -> pd.DataFrame:
        """group, term, variance and sd of each random effect, then of the residual."""
        rows = [
            (term.group, name, variance)
            for term, covariance in self._random_terms(self.solution.covariances)
            for name, variance in zip(term.columns.names, covariance.diagonal(), strict=True)
        ]
        if self.family == "gaussian":
            rows.append(("Residual", "", self.solution.residual_variance))
        table = pd.DataFrame(rows, columns=["group", "term", "variance"])
        return table.assign(sd=table["variance"] ** 0.5)

    @property
    def correlations(self) -> pd.DataFrame:
        """group, term, other, covariance and correlation, which is missing at a zero variance."""
        rows = []
        for term, covariance in self._random_terms(self.solution.covariances):
            names, sds = term.columns.names, np.sqrt(covariance.diagonal())
            for a, b in zip(*np.tril_indices(len(names), -1), strict=True):
                scale = sds[a] * sds[b] or np.nan
                correlation = np.clip(covariance[a, b] / scale, -1, 1)
                rows.append((term.group, names[a], names[b], covariance[a, b], correlation))
        return pd.DataFrame(rows, columns=["group", "term", "other", "covariance", "correlation"])

    @property
    def random_effects(self) -> pd.DataFrame:
        """group, level, term, estimate and sd: each level's deviation from the fixed effect."""
        pairs = list(zip(self.solution.modes, self.solution.mode_variances(), strict=True))
        rows = [
            (term.group, level, name, mode, sd)
            for term, (modes, variances) in self._random_terms(pairs)
            for name, *columns in zip(term.columns.names, modes.T, variances.T**0.5, strict=True)
            for level, mode, sd in zip(term.factor.levels, *columns, strict=True)
        ]
        return pd.DataFrame(rows, columns=["group", "level", "term", "estimate", "sd"])

    @property
    def fitted(self) -> pd.Series:
        """Fitted values (probabilities, if binomial), under the table's labels for the rows."""
        values = self._mean(self.linear_predictor(self.design.predictors))
        return pd.Series(values, self.design.index, name="fitted")

    @property
    def residuals(self) -> pd.Series:
        """The response less the fitted value or, if binomial, deviance residuals, as in R."""
        observed, trials, fitted = self.design.response, self.design.trials, self.fitted
        if trials is None:
            return (observed - fitted).rename("residual")
        expected = trials * fitted
        half = rel_entr(observed, expected) + rel_entr(trials - observed, trials - expected)
        return (np.sign(observed - expected) * np.sqrt(2 * half.clip(0))).rename("residual")

    def predict(self, table: pd.DataFrame, *, random: bool = True) -> pd.Series:
        """Predictions on the scale of `fitted`, missing where a predictor is.

        A level that the fit has not seen gets the population's effect, 0. With `random=False`
        every level does, and the table needs no grouping columns.
        """
        encoder = self.design.encoder
        rows, _ = complete_rows(
            Evaluator(table, encoder.learned), predictor_nodes(encoder.formula, random)
        )
        values = np.full(len(table), np.nan)
        if len(values[rows]):
            values[rows] = self._mean(self.linear_predictor(encoder.encode(table, rows, random)))
        return pd.Series(values, table.index, name="prediction")

    @on_one_thread
    def linear_predictor(self, predictors: Predictors) -> np.ndarray:
        values = predictors.fixed.values @ self.solution.beta + predictors.offset
        known = zip(self.design.predictors.random, self.solution.modes, strict=True)
        for term, (fitted, modes) in zip(predictors.random, known, strict=False):
            codes = term.factor.with_levels(fitted.factor.levels).codes
            values += np.einsum("ij,ij->i", term.columns.values, modes[codes]) * (codes >= 0)
        return values

    @property
    def r2_marginal(self) -> float:
        """The share of variance due to the fixed effects (Nakagawa and Schielzeth's R²)."""
        return self._variance_shares[0]

    @property
    def r2_conditional(self) -> float:
        """The share of variance due to the fixed and random effects together."""
        return self._variance_shares[0] + self._variance_shares[1]

    @cached_property
    @on_one_thread
    def _variance_shares(self) -> list[float]:
        fixed = np.var(self.design.predictors.fixed.values @ self.solution.beta, ddof=1)
        random = sum(
            np.sum(term.columns.values @ covariance * term.columns.values) / self.n
            for term, covariance in self._random_terms(self.solution.covariances)
        )
        residual = self.solution.residual_variance if self.family == "gaussian" else np.pi**2 / 3
        return [float(part / (fixed + random + residual)) for part in (fixed, random)]

    @property
    def notes(self) -> list[str]:
        """What a reader of the results must be told."""
        notes = [f"Rows dropped: {describe(self.dropped)}."] if self.dropped else []
        if self.singular:
            notes.append("The fit is singular: a variance is 0, or effects correlate perfectly.")
        return notes + self.warnings

    @property
    def warnings(self) -> list[str]:
        """The notes that point to a mistake in the model or the data."""
        notes, matrix = [], self.design.predictors.fixed
        for node, factor in self.design.encoder.factors.items():
            if alike := lookalikes(factor.levels if factor else []):
                notes.append(f"{deparse(node)} has both {alike[0]!r} and {alike[1]!r} as levels.")
        for group, by in {t.group: t.factor for t in self.design.predictors.random}.items():
            # Case is not checked here, since it tells words apart.
            if odd := [level for level in by.levels if not level or level != level.strip()]:
                notes.append(f"{group} has the level {odd[0]!r}, which is blank or padded.")
        for name in self.collinear:
            is_constant = np.ptp(matrix.values[:, matrix.names.index(name)]) == 0
            cause = "constant in the rows used" if is_constant else "collinear with earlier terms"
            notes.append(f"{name} is {cause}, so it was left out.")
        if self.solution.confounded:
            notes.append(
                f"The variances by {' and '.join(self.solution.confounded)} are not determined: "
                "some stand in for each other or for other effects, or the levels are too few."
            )
        if not self.converged:
            notes.append(f"The fit did NOT converge: {self.solution.failure}.")
        return notes + [shortfall.message for shortfall in self.shortfalls]

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values for JSON, with None for what is undefined or infinite."""
        scalars = "formula family ml n criterion converged singular aic bic r2_marginal"
        others = "r2_conditional groups dropped collinear missing_terms notes"
        return {name: getattr(self, name) for name in f"{scalars} {others}".split()} | {
            "coefficients": {row.pop("term"): row for row in records(self.coefficients)},
            "variances": records(self.variances),
            "correlations": records(self.correlations),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, for saving. The coefficients carry the state of the fit."""
        state = {"n": self.n, "converged": self.converged, "singular": self.singular}
        rows = {"row": self.design.index.to_flat_index()}
        rows_fitted = {"fitted": self.fitted.to_numpy(), "residual": self.residuals.to_numpy()}
        return {
            "coefficients": self.coefficients.assign(**state),
            "variances": self.variances,
            "correlations": self.correlations,
            "random_effects": self.random_effects,
            "fitted": pd.DataFrame(rows | rows_fitted),
        }

    def summary(self) -> str:
        return summarise(self.to_dict(), self.coefficients, list(map(len, self.solution.roots)))

    __repr__ = summary

    def _random_terms(self, values: list[Any]) -> list[tuple[Any, Any]]:
        return list(zip(self.design.predictors.random, values, strict=True))

    def _mean(self, linear: np.ndarray) -> np.ndarray:
        return linear if self.family == "gaussian" else expit(linear)


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table's rows for JSON, which has no NaN or infinity."""
    return [
        {k: None if isinstance(v, float) and not np.isfinite(v) else v for k, v in row.items()}
        for row in table.to_dict("records")
    ]
