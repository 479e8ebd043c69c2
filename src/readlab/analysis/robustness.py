"""One coefficient under every defensible choice of predictor, beam width, measure and model."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pydantic import Field, model_validator

from readlab.analysis.base import NOT_CONVERGED, Metric, PredictedCorpus, Result
from readlab.analysis.modelling import Modelling, for_measure
from readlab.corpus.levels import identifying_columns
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import with_columns
from readlab.predictors.spillover import source_column
from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import counted, listed, statistic_name, unconverged, with_models
from readlab.stats.comparison import adjust_p
from readlab.stats.fitting import fit
from readlab.stats.formula.design import build_designs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh

_CORRECTIONS = {"uncorrected": "p", "fdr": "p_fdr", "holm": "p_holm"}
_FIGURES = ["estimate", "se", "statistic", "df", "p", "lower", "upper"]


class Robustness(Modelling):
    """The claim is that `term` has a coefficient of the `expected` sign. Each column in `variants`
    takes the place of `term` in each of `formulas`, at each k, and gives the table its labels.
    p values are two-sided, and corrected over the whole grid. Only calibrated fits count."""

    kind: Literal["robustness"] = "robustness"
    term: str
    variants: dict[str, dict[str, str]] = Field(min_length=1)
    formulas: dict[str, str] = Field(min_length=1)
    expected: Literal["positive", "negative"] = "positive"
    alpha: float = Field(default=0.05, gt=0, lt=1)

    @model_validator(mode="after")
    def _describes_a_grid(self) -> Self:
        if self.term not in self._endings():
            raise unknown("formula column", self.term, self.model_columns())
        if len({frozenset(labels) for labels in self.variants.values()}) > 1:
            raise ReadlabError("Give every variant the same labels.")
        for label in {"variant", "k", "measure", "model", "n", *_FIGURES} & {*self._labels()}:
            raise ReadlabError(f"The table has its own column {label!r}. Rename that label.")
        return self

    def written_formulas(self) -> list[str]:
        return list(self.formulas.values())

    def reads(self) -> list[str]:
        return sorted({*super().reads()}.difference(self._endings()) | self._stand_ins())

    def run(self, corpus: PredictedCorpus) -> Result:
        return next(self.run_widths([(None, corpus)]))[1]

    def run_widths(
        self, corpora: Iterable[tuple[int | None, PredictedCorpus]]
    ) -> Iterator[tuple[None, Result]]:
        fitted = Parallel(n_jobs=-1)(delayed(self._fits)(*job) for job in self._jobs(corpora))
        table, rows = (_stacked(part) for part in zip(*fitted, strict=True))
        counting = table.loc[table["calibrated"], "p"]
        for method in ("fdr", "holm"):
            corrected = adjust_p(counting, method) if len(counting) else counting
            table[f"p_{method}"] = pd.Series(corrected, counting.index, dtype=float)
        yield None, Result(table, {"support": self._support(table), "rows": rows})

    def check(self, corpus: PredictedCorpus) -> None:
        joined, variant, _ = next(self._jobs([(None, corpus)]))
        for sample in self.samples(joined):
            for name, formula in self.formulas.items():
                formulas = [for_measure(formula, sample.measure)]
                (design,) = build_designs(sample.rows, formulas, **sample.options)
                self._require_term(design.predictors.fixed.names, name, variant)

    def metrics(self, result: Result) -> Iterator[Metric]:
        overall = result.details["support"].iloc[0].drop(["factor", "level"])
        for name, count in overall.items():
            failed = name == "not_converged" and count > 0
            yield Metric(str(name), count, marks=(NOT_CONVERGED,) * int(failed))

    def _jobs(
        self, corpora: Iterable[tuple[int | None, PredictedCorpus]]
    ) -> Iterator[tuple[pd.DataFrame, str, int | None]]:
        """Each variant's rows at each k or, if its models do not depend on k, once."""
        for position, (k, corpus) in enumerate(corpora):
            joined = with_columns(corpus.joined(), self.columns())
            # Only what the fits need travels to the other processes.
            joined = joined[
                sorted({*self.columns(), *identifying_columns(joined.columns).values()})
            ]
            for variant in self.variants:
                read = {variant, *(self.columns() - self._stand_ins())}
                varies = any(corpus.described(name).by_width for name in read)
                if varies or position == 0:
                    values = {name: joined[variant + end] for name, end in self._endings().items()}
                    yield joined.assign(**values), variant, k if varies else None

    def _endings(self) -> dict[str, str]:
        """`term` and its spillover as the formulas name them, each with what follows `term`."""
        names = [name for name in self.model_columns() if source_column(name) == self.term]
        return {name: name.removeprefix(self.term) for name in names}

    def _stand_ins(self) -> set[str]:
        return {variant + end for variant in self.variants for end in self._endings().values()}

    def _labels(self) -> list[str]:
        return list(next(iter(self.variants.values())))

    def _fits(
        self, joined: pd.DataFrame, variant: str, k: int | None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A row for each of a variant's fits, and the account of the rows that each one used."""
        cells: list[dict[str, Any]] = []
        accounts = []
        for sample in self.samples(joined):
            for name, formula in self.formulas.items():
                model = fit(sample.rows, for_measure(formula, sample.measure), **sample.options)
                self._require_term(model.terms, name, variant)
                cells.append(
                    {"variant": variant, **self.variants[variant], "k": k}
                    | {"measure": sample.measure, "model": name}
                    | dict(model.coefficients.set_index("term")[_FIGURES].loc[self.term])
                    | {"n": model.n, "converged": model.converged, "singular": model.singular}
                    | {"calibrated": not model.missing_terms}
                    | {"missing_terms": " + ".join(model.missing_terms)}
                )
                labels = {"variant": variant, "k": k, "model": name}
                accounts.append(sample.account(model.dropped).assign(**labels))
        return pd.DataFrame(cells), pd.concat(accounts)

    def _require_term(self, terms: list[str], formula: str, variant: str) -> None:
        if self.term not in terms:
            raise unknown(f"term in the model {formula!r} of {variant}", self.term, terms)

    def _support(self, table: pd.DataFrame) -> pd.DataFrame:
        """How many fits support the claim or go against it: in all, and by each factor's levels.

        A fit that did not converge does neither. One that is not calibrated is counted apart.
        """
        as_expected = (table["estimate"] > 0) == (self.expected == "positive")
        counts = pd.DataFrame(
            {
                "fits": table["calibrated"],
                "not_converged": table["calibrated"] & ~table["converged"],
                "uncalibrated": ~table["calibrated"],
            }
        )
        for side, on_side in {"supporting": as_expected, "opposing": ~as_expected}.items():
            for correction, p in _CORRECTIONS.items():
                significant = table["converged"] & table["calibrated"] & (table[p] < self.alpha)
                counts[f"{side}_{correction}"] = on_side & significant
        names = ["measure", *(self._labels() or ["variant"]), "k", "model"]
        factors = {"all": pd.Series("all", table.index)} | {
            n: table[n] for n in names if n in table
        }
        sums = {name: counts.groupby(by, sort=False).sum() for name, by in factors.items()}
        return pd.concat(sums, names=["factor", "level"]).reset_index()

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "robustness")
        support = analysed.details["support"].drop(columns="corpus")
        alpha = self.alpha
        claim = f"{self.term} has a {self.expected} effect"
        for variant, rows in analysed.by_variant(support).items():
            total = rows.iloc[0]
            section.findings.append(
                f"That {claim}{with_models([variant])} is supported by "
                f"{total['supporting_uncorrected']} of {counted(total['fits'], 'fit')} at an "
                f"uncorrected p < {alpha}, by {total['supporting_fdr']} with the false discovery "
                f"rate controlled, and by {total['supporting_holm']} after Holm's correction. The "
                f"opposite is supported by {total['opposing_uncorrected']}, "
                f"{total['opposing_fdr']} and {total['opposing_holm']}."
            )
            never = rows[rows["supporting_uncorrected"] == 0].groupby("factor", sort=False)["level"]
            if total["supporting_uncorrected"] and len(never):
                places = ", nor where ".join(
                    f"{factor} is {listed(levels, 'or')}" for factor, levels in never
                )
                section.findings.append(f"No fit supports it where {places}.")
        section.proviso = "The fits share their data, so they do not replicate each other."
        section.proviso += analysed.definitions(self.variants)
        section.warnings = unconverged(analysed.table)
        uncalibrated = analysed.table[~analysed.table["calibrated"]]
        section.warnings += [
            f"Not counted: {counted(len(fits), 'fit')} of “{model}”, whose formula lacks "
            f"{missing}, so that its p values are too small."
            for (model, missing), fits in uncalibrated.groupby(["model", "missing_terms"])
        ]
        section.blocks = [
            *(f"{name}: {formula}" for name, formula in self.formulas.items()),
            _grid(analysed, self.term, alpha),
            Table("support", "The number of fits for and against, by each choice.", support),
            Table("fits", "Every fit.", analysed.table.drop(columns="corpus"), folded=True),
        ]
        return section


def _stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True).astype({"k": "Int64"})
    return table.drop(columns="k") if table["k"].isna().all() else table


def _grid(analysed: Analysed, term: str, alpha: float) -> Figure:
    table = analysed.table
    names = (
        table[analysed.owner] + ": " + table["variant"] if analysed.variants else table["variant"]
    )
    sound = table["converged"] & table["calibrated"]
    marks = np.select([~sound, table["p_holm"] < alpha, table["p"] < alpha], ["x", "o", "."], "")
    usable = table["statistic"].where(sound)
    # A variant that does not depend on k is fitted once, and has a column of its own.
    widths = table["k"].fillna(0) if analysed.widths else 0
    table = table.assign(name=names, mark=marks, usable=usable, k=widths)
    models, measures = table["model"].unique(), table["measure"].unique()
    height = 0.4 + 0.17 * names.nunique()
    figure, grid = drawing.panels(len(models), len(measures), height, sharex=True, sharey=True)
    reach = np.nanmax([3, usable.abs().max()])
    for (row, column), axes in np.ndenumerate(grid):
        cells = table[(table["model"] == models[row]) & (table["measure"] == measures[column])]
        mesh = _cells(axes, cells, reach)
        axes.set(title=f"{measures[column]}, {models[row]}", xlabel="k")
        axes.label_outer()
    statistic = statistic_name(table)
    figure.colorbar(mesh, ax=grid, label=statistic, aspect=8 * height * len(models))
    caption = (
        f"The {statistic} of {term} in every fit: red is positive, and blue "
        f"negative. A small dot marks an uncorrected p < {alpha}, a large one that p after Holm's "
        "correction, and a cross a fit that did not converge or is not calibrated. Grey has no "
        "value."
    )
    return Figure("grid", caption, figure)


def _cells(axes: "Axes", cells: pd.DataFrame, reach: float) -> "QuadMesh":
    (y, names), (x, widths) = pd.factorize(cells["name"]), pd.factorize(cells["k"], sort=True)
    values = np.full((len(names), len(widths)), np.nan)
    values[y, x] = cells["usable"]
    mesh = axes.pcolormesh(
        values, cmap="RdBu_r", vmin=-reach, vmax=reach, edgecolor="white", lw=0.3
    )
    for mark, size in {"x": 4, "o": 5, ".": 4.5}.items():
        at = (cells["mark"] == mark).to_numpy()
        edge = "black" if mark == "x" else "white"
        axes.plot(x[at] + 0.5, y[at] + 0.5, mark, color="black", ms=size, mec=edge, mew=0.5)
    axes.set_xticks(np.arange(len(widths)) + 0.5, [str(k or "any") for k in widths], fontsize=7)
    axes.set_yticks(np.arange(len(names)) + 0.5, list(names), fontsize=7)
    axes.set(ylim=(len(names), 0), facecolor="#CCCCCC")
    return mesh
