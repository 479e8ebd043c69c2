"""A mixed model of reading times, for one measure or several."""

from collections import defaultdict
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import ndtri

from readlab.analysis.base import Result
from readlab.analysis.modelling import Modelling, describe_dropped, for_measure
from readlab.corpus.corpus import Corpus
from readlab.errors import unknown
from readlab.stats.fitting import Fit, fit

RESIDUAL_POINTS = 50


class Regression(Modelling):
    """`formula` is fitted by REML. The terms in `report` (all, if none) become metrics."""

    kind: Literal["regression"]
    formula: str
    report: list[str] = Field(default_factory=list)

    def all_formulas(self) -> list[str]:
        return [self.formula]

    def run(self, corpus: Corpus) -> Result:
        parts = defaultdict(list)
        metrics: dict[str, float] = {}
        for measure, rows, removed in self._by_measure(corpus.joined()):
            formula = for_measure(self.formula, measure)
            model = fit(rows, formula, **self._options())
            facts = {"n": model.n, "converged": model.converged, "singular": model.singular}
            tables = {
                "coefficients": model.coefficients.assign(
                    **facts,
                    criterion=model.criterion,
                    dropped=describe_dropped(removed | model.dropped),
                    formula=formula,
                    warnings=" ".join(model.warnings),
                ),
                "variances": model.variances,
                "residuals": _residual_summary(model),
            }
            for name, table in tables.items():
                parts[name].append(table.assign(measure=measure)[["measure", *table.columns]])
            figures = facts | self._reported(tables["coefficients"].set_index("term"))
            metrics |= {f"{measure}/{name}": float(value) for name, value in figures.items()}
        details = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
        return Result(details.pop("coefficients"), metrics, details)

    def _reported(self, coefficients: pd.DataFrame) -> dict[str, float]:
        for term in self.report:
            if term not in coefficients.index:
                raise unknown("term", term, coefficients.index)
        names = {"estimate": "estimate", "se": "se", "t": "statistic", "p": "p"}
        return {
            f"{term}/{name}": coefficients[column][term]
            for term in self.report or coefficients.index
            for name, column in names.items()
        }


def _residual_summary(model: Fit) -> pd.DataFrame:
    """Enough to draw the diagnostics, whatever the number of rows: quantiles of the standardized
    residuals against the normal's, and their mean and SD in equal groups by fitted value."""
    residuals, fitted = model.residuals.to_numpy(), model.fitted.to_numpy()
    residuals = residuals / residuals.std()
    points = min(RESIDUAL_POINTS, max(1, model.n // 2))
    # Even steps on the normal scale reach into the tails, where misfit shows.
    reach = ndtri(1 - 0.5 / model.n)
    normal = np.linspace(-reach, reach, points)
    ranked = ndtri((np.arange(model.n) + 0.5) / model.n)
    groups = np.array_split(np.argsort(fitted, kind="stable"), points)
    return pd.DataFrame(
        {
            "normal_quantile": normal,
            "residual_quantile": np.interp(normal, ranked, np.sort(residuals)),
            "fitted": [fitted[rows].mean() for rows in groups],
            "residual_mean": [residuals[rows].mean() for rows in groups],
            "residual_sd": [residuals[rows].std() for rows in groups],
        }
    )
