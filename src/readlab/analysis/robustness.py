"""One coefficient under every defensible choice of predictor, beam width, measure and model."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self

import pandas as pd
from joblib import Parallel, delayed
from pydantic import Field, model_validator

from readlab.analysis.base import BY_WIDTH, Result
from readlab.analysis.modelling import Modelling, for_measure
from readlab.corpus.corpus import Corpus
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain, with_columns
from readlab.predictors.spillover import source_column
from readlab.stats.comparison import adjust_p
from readlab.stats.fitting import fit

_CORRECTIONS = {"uncorrected": "p", "fdr": "p_fdr", "holm": "p_holm"}
_FIGURES = ["estimate", "se", "statistic", "df", "p", "lower", "upper"]


class Robustness(Modelling):
    """The claim is that `term` has a coefficient of the `expected` sign. Each column in `variants`
    takes the place of `term` in each of `formulas`, at each k, and gives the table its labels.
    p values are two-sided, and corrected over the whole grid."""

    kind: Literal["robustness"]
    term: str
    variants: dict[str, dict[str, str]] = Field(min_length=1)
    formulas: dict[str, str] = Field(min_length=1)
    expected: Literal["positive", "negative"] = "positive"
    alpha: float = Field(default=0.05, gt=0, lt=1)

    @model_validator(mode="after")
    def _describes_a_grid(self) -> Self:
        if self.term not in self._endings():
            raise unknown("formula column", self.term, self._model_columns())
        if len({frozenset(labels) for labels in self.variants.values()}) > 1:
            raise ReadlabError("Give every variant the same labels.")
        for label in {"variant", "k", "measure", "model", "n", *_FIGURES} & {*self._labels()}:
            raise ReadlabError(f"The table has its own column {label!r}. Rename that label.")
        return self

    def all_formulas(self) -> list[str]:
        return list(self.formulas.values())

    def reads(self) -> list[str]:
        return sorted({*super().reads()}.difference(self._endings()) | self._stand_ins())

    def run(self, corpus: Corpus) -> Result:
        return next(self.run_widths([(None, corpus)]))[1]

    def run_widths(
        self, corpora: Iterable[tuple[int | None, Corpus]]
    ) -> Iterator[tuple[None, Result]]:
        fitted = Parallel(n_jobs=-1)(delayed(self._fits)(*job) for job in self._jobs(corpora))
        table = pd.DataFrame([row for rows in fitted for row in rows]).astype({"k": "Int64"})
        if table["k"].isna().all():
            del table["k"]
        table = table.assign(p_fdr=adjust_p(table["p"], "fdr"), p_holm=adjust_p(table["p"], "holm"))
        support = self._support(table)
        overall = support.iloc[0].drop(["factor", "level"]).astype(float)
        metrics = {str(name): count for name, count in overall.items()}
        yield None, Result(table, metrics, {"support": support})

    def _jobs(
        self, corpora: Iterable[tuple[int | None, Corpus]]
    ) -> Iterator[tuple[pd.DataFrame, str, int | None]]:
        """Each variant's rows at each k or, if its models do not depend on k, once."""
        for position, (k, corpus) in enumerate(corpora):
            joined = with_columns(corpus.joined(), self.columns())[sorted(self.columns())]
            by_width = set(corpus.words.attrs.get(BY_WIDTH, []))
            for variant in self.variants:
                read = {variant, *(self.columns() - self._stand_ins())}
                varies = any(plain(source_column(name)) in by_width for name in read)
                if varies or position == 0:
                    values = {name: joined[variant + end] for name, end in self._endings().items()}
                    yield joined.assign(**values), variant, k if varies else None

    def _endings(self) -> dict[str, str]:
        """`term` and its spillover as the formulas name them, each with what follows `term`."""
        names = [name for name in self._model_columns() if source_column(name) == self.term]
        return {name: name.removeprefix(self.term) for name in names}

    def _stand_ins(self) -> set[str]:
        return {variant + end for variant in self.variants for end in self._endings().values()}

    def _labels(self) -> list[str]:
        return list(next(iter(self.variants.values())))

    def _fits(self, joined: pd.DataFrame, variant: str, k: int | None) -> list[dict[str, Any]]:
        cells = []
        for measure, rows, _ in self._by_measure(joined):
            for name, formula in self.formulas.items():
                model = fit(rows, for_measure(formula, measure), **self._options())
                if self.term not in model.terms:
                    raise unknown(
                        f"term in the model {name!r} of {variant}", self.term, model.terms
                    )
                cells.append(
                    {"variant": variant, **self.variants[variant], "k": k}
                    | {"measure": measure, "model": name}
                    | dict(model.coefficients.set_index("term")[_FIGURES].loc[self.term])
                    | {"n": model.n, "converged": model.converged, "singular": model.singular}
                )
        return cells

    def _support(self, table: pd.DataFrame) -> pd.DataFrame:
        """How many fits support the claim or go against it: in all, and by each factor's levels.

        A fit that did not converge does neither.
        """
        as_expected = (table["estimate"] > 0) == (self.expected == "positive")
        counts = pd.DataFrame({"fits": 1, "not_converged": ~table["converged"]})
        for side, on_side in {"supporting": as_expected, "opposing": ~as_expected}.items():
            for correction, p in _CORRECTIONS.items():
                significant = table["converged"] & (table[p] < self.alpha)
                counts[f"{side}_{correction}"] = on_side & significant
        names = ["measure", *(self._labels() or ["variant"]), "k", "model"]
        factors = {"all": pd.Series("all", table.index)} | {
            n: table[n] for n in names if n in table
        }
        sums = {name: counts.groupby(by, sort=False).sum() for name, by in factors.items()}
        return pd.concat(sums, names=["factor", "level"]).reset_index()
