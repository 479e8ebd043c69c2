"""Predictors ranked by how much each adds to the controls, on data held out from the fit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import pandas as pd
from pydantic import Field, NonNegativeInt

from readlab.analysis.base import Metric, PredictedCorpus, Result, marks_of
from readlab.analysis.modelling import PredictorModelling
from readlab.io.columns import plain
from readlab.predictors.spillover import source_column
from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import (
    ALPHA,
    at_widths,
    counted,
    listed,
    number,
    unconverged,
    with_models,
)
from readlab.stats.comparison import held_out_gain
from readlab.stats.comparison.folds import plan_folds
from readlab.stats.formula.design import build_designs

_COLUMNS = ["rank", "predictor", "looks_ahead", "gain", "lower", "upper", "p", "p_holm", "p_fdr"]
_FACTS = ["by", "n", "converged", "singular"]


class Ranking(PredictorModelling):
    """Each of `predictors` is added in turn to a baseline that has the controls: `formula`, or else
    a calibrated one. All models of a measure share their rows.

    `by` is the column whose levels are held out; by default the folds follow the levels of the
    data. `looks_ahead` names the corpus's own columns that see later words.
    """

    kind: Literal["ranking"] = "ranking"
    predictors: list[str] = Field(min_length=1)
    looks_ahead: list[str] = Field(default_factory=list)
    by: str | None = None
    folds: int | None = Field(default=None, ge=2)
    seed: NonNegativeInt = 0

    citations = ("mixed models",)

    def written_formulas(self) -> list[str]:
        return [self.formula] if self.formula else []

    def variables(self, measure: str) -> list[str]:
        return [*super().variables(measure), *filter(None, [self.by])]

    def reads(self) -> list[str]:
        return [*super().reads(), *self.looks_ahead]

    def check(self, corpus: PredictedCorpus) -> None:
        for sample in self.samples(corpus.joined()):
            baseline = self.formula_for(sample, corpus, baseline=True)
            formulas = [baseline, *(f"{baseline} + {terms}" for terms in self._terms().values())]
            needed = [self.by] if self.by else []
            first, *others = build_designs(
                sample.rows, formulas, also_needed=needed, **sample.options
            )
            models = dict(zip(self._terms(), others, strict=True))
            plan_folds(first, models, self.by, self.folds, self.seed)

    def run(self, corpus: PredictedCorpus) -> Result:
        tables, accounts = [], []
        for sample in self.samples(corpus.joined()):
            baseline = self.formula_for(sample, corpus, baseline=True)
            folding: dict[str, Any] = {"by": self.by, "folds": self.folds, "seed": self.seed}
            gains = held_out_gain(sample.rows, baseline, self._terms(), **folding, **sample.options)
            dropped = gains.attrs["dropped"]
            table = gains.rename(columns={"model": "predictor"}).assign(
                dropped=sample.dropped(dropped),
                baseline=baseline,
                calibrated=gains["missing_terms"].fillna("") == "",
            )
            table = table.sort_values("gain", ascending=False, kind="stable")
            table.insert(0, "measure", sample.measure)
            table.insert(1, "rank", range(1, len(table) + 1))
            table.insert(3, "looks_ahead", [self._ahead(x, corpus) for x in table["predictor"]])
            tables.append(table)
            accounts.append(sample.account(dropped))
        rows = pd.concat(accounts, ignore_index=True)
        return Result(pd.concat(tables, ignore_index=True), {"rows": rows})

    def _terms(self) -> dict[str, str]:
        return {
            predictor: " + ".join(
                ":".join(f"`{part}`" for part in name.split(":")) for name in self.lagged(predictor)
            )
            for predictor in self.predictors
        }

    def _ahead(self, predictor: str, corpus: PredictedCorpus) -> bool:
        named = plain(source_column(predictor)) in map(plain, self.looks_ahead)
        return named or corpus.described(predictor).looks_ahead

    def metrics(self, result: Result) -> Iterator[Metric]:
        for measure, rows in result.table.groupby("measure", sort=False):
            yield Metric(f"{measure}/converged", bool(rows["converged"].all()), headline=False)
            for row in rows.to_dict("records"):
                yield Metric(f"{measure}/{row['predictor']}/gain", row["gain"], marks=marks_of(row))

    def notes(self, result: Result) -> Iterable[str]:
        return self._built_formulas(result.table["baseline"], "baseline")

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "ranking of predictors")
        table = analysed.table
        marked = table.assign(
            name=table["predictor"] + table["looks_ahead"].map({True: "†", False: ""})
        )
        for variant, own in analysed.by_variant(marked).items():
            for measure, rows in own.groupby("measure", sort=False):
                subject = f"held-out {measure}{with_models([variant])}"
                section.findings.append(_gains(analysed, rows, subject))
        ahead = " † sees later words, which a reader has not reached." * bool(
            table["looks_ahead"].any()
        )
        section.proviso = (
            f"Gains are in nats per reading. Clear means a one-sided p < {ALPHA}, Holm-corrected "
            "over the predictors of one ranking. The gains are not tested against each other."
            f"{ahead}"
        )
        section.warnings = unconverged(table, "comparison")
        section.proviso += analysed.definitions(self.predictors)
        section.warnings += [
            f"Not calibrated, so no claim rests on it: {warning}"
            for warning in table.loc[~table["calibrated"], "warning"].unique()
        ]
        columns = [*analysed.labels(table, "measure"), *_COLUMNS, *_FACTS]
        dropped = table[[*analysed.labels(table, "measure"), "n", "dropped"]].drop_duplicates()
        lags = self.spillover
        spillover = f", with its values on the previous {counted(lags, 'word')}," if lags else ""
        baselines = [self.formula] if self.formula else table["baseline"].unique()
        section.blocks = [
            *(f"Each predictor{spillover} is added in turn to: {each}" for each in baselines),
            _figure(analysed, analysed.main_rows(marked), ahead),
            Table(
                "gains", "Gains in log-likelihood, with levels of `by` held out.", table[columns]
            ),
            Table("rows", "The rows that were fitted and dropped.", dropped, folded=True),
        ]
        return section


def _gains(analysed: Analysed, rows: pd.DataFrame, subject: str) -> str:
    usable = rows["converged"] & rows["calibrated"]
    helps = usable & (rows["p_holm"] < ALPHA) & (rows["gain"] > 0)
    clear, unclear = [], defaultdict(list)
    for best in analysed.main_rows(rows).to_dict("records"):
        own = rows["name"] == best["name"]
        if (own & helps).any():
            widths = rows.loc[own & helps, "k"].tolist() if analysed.widths else []
            gains = rows.loc[own & helps, "gain"].agg(["min", "max"]).map(number).unique()
            where = at_widths(widths, analysed.widths) * (len(analysed.widths) > 1)
            clear.append(f"{best['name']} (gain {' to '.join(gains)}){where}")
        else:
            tested = usable[own].any()
            unclear["No clear gain" if tested else "No usable test"].append(best["name"])
    opening = f"Beyond the controls, {subject} is predicted clearly better with"
    sentences = [f"{opening} {listed(clear) if clear else 'none of the predictors'}."]
    return " ".join(sentences + [f"{why}: {listed(names)}." for why, names in unclear.items()])


def _figure(analysed: Analysed, rows: pd.DataFrame, ahead: str) -> Figure:
    rows = rows.set_index("name")
    height = 0.4 + 0.24 * rows.index.nunique()
    figure = drawing.intervals_by_measure(analysed, rows, "gain", "gain, nats per reading", height)
    caption = f"Gains over the controls, with uncorrected 95% intervals{analysed.at_main_width}."
    return Figure("gains", caption + ahead, figure)
