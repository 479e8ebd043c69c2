"""A factorial experiment: a model for each measure and region, its plots and its write-up."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result, marks_of
from readlab.analysis.privacy import FEWEST_READERS
from readlab.errors import ReadlabError
from readlab.experiment.factorial import analyse
from readlab.experiment.model import Plan
from readlab.experiment.samples import prepare
from readlab.experiment.settings import FactorialSettings
from readlab.experiment.tables import Tables
from readlab.expressions.syntax import deparse, names_in
from readlab.io.columns import column_named
from readlab.report.blocks import Figure, Manuscript, Section, Table
from readlab.report.experiment import paragraphs
from readlab.report.experiment.figures import figures
from readlab.report.experiment.folder import write_up
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, with_models
from readlab.stats.formula.terms import read_formula

_FOLDED = {
    "cells": "The numbers of trials, readers and items in each condition.",
    "models": "The models.",
    "tests": "Type III tests of whole terms.",
    "means": "The models' marginal means.",
    "nested": "Each factor within the levels of the others.",
    "coefficients": "The fixed effects.",
    "variances": "Variances of the random effects and residuals.",
}


class ExperimentAnalysis(FactorialSettings, Analysis):
    """What the analyses of a factorial experiment's readings share."""

    def reads(self) -> list[str]:
        return [
            *self.factor_columns(),
            *self.critical_columns(),
            *self.measures,
            *self.model_columns(),
        ]

    def reads_if_present(self) -> list[str]:
        return ["word_length"] if self.residual else []

    def measured(self) -> list[str]:
        return self.measures

    def readings_used(self, corpus: PredictedCorpus) -> pd.DataFrame:
        # A level with a single reader is refused, so no row of a table is about one person.
        return corpus.readings.iloc[:0]

    def plans(self, corpus: PredictedCorpus) -> list[Plan]:
        experiment = prepare(corpus.joined(), self)
        plans = [Plan(sample, experiment.design, self) for sample in experiment.samples]
        for plan in [] if self.single_readers else plans:
            _refuse_single_readers(plan)
        return plans


def _refuse_single_readers(plan: Plan) -> None:
    """The coefficient of a level that one reader has would describe that person."""
    rows, terms = plan.sample.rows, read_formula(plan.formula()).fixed.terms
    for node in {node for term in terms for node in term}:
        for name in names_in(node):
            values = rows[column_named(rows.columns, name)]
            is_graded = is_numeric_dtype(values) and values.nunique() > 2
            fewest = rows["reader"].groupby(values, observed=True).nunique().min()
            if fewest < FEWEST_READERS and (not is_graded or "factor(" in deparse(node)):
                raise ReadlabError(
                    f"Only one reader has one of the values of {name}, so the results would "
                    "describe that person. Leave it out, or set `single_readers: true`."
                )


class FactorialAnalysis(ExperimentAnalysis):
    """Its table is that of the effects. `readlab.experiment.tables` describes the others."""

    kind: Literal["factorial"] = "factorial"

    citations: ClassVar[tuple[str, ...]] = ("mixed models", "Satterthwaite", "factorial")

    def check(self, corpus: PredictedCorpus) -> None:
        for plan in self.plans(corpus):
            plan.check()

    def run(self, corpus: PredictedCorpus) -> Result:
        self.check(corpus)
        details = analyse(corpus.joined(), self).by_name()
        # The report's account of the rows names a model by its measure alone.
        rows = details["rows"]
        model = (rows["measure"] + " at " + rows["region"]).str.removesuffix(" at trial")
        details["rows"] = rows.assign(measure=model).drop(columns="region")
        return Result(details.pop("effects"), details)

    def metrics(self, result: Result) -> Iterator[Metric]:
        effects = result.table.groupby(["measure", "region", "term"])
        for test in result.details["tests"].dropna(subset="p").to_dict("records"):
            key = test["measure"], test["region"], test["term"]
            region = key[1].replace("critical+", "after ").replace("critical-", "before ")
            name, marks = f"{key[0]}/{region}/{key[2].replace(':', ' x ')}", marks_of(test)
            if test["df1"] == 1 and key in effects.groups and len(effects.get_group(key)) == 1:
                (effect,) = effects.get_group(key).to_dict("records")
                yield Metric(f"{name}/effect", effect["response"], marks=marks)
                yield Metric(f"{name}/t", effect["statistic"], marks=marks)
            else:
                statistic = "chi_square" if test["df2"] == float("inf") else "F"
                yield Metric(f"{name}/{statistic}", test["statistic"], marks=marks)
            yield Metric(f"{name}/p_holm", test["p_holm"], marks=marks)

    def notes(self, result: Result) -> Iterable[str]:
        built = [] if self.formula else result.details["models"]["formula"].unique()
        return [*(f"The model is {text}" for text in built), *result.details["warnings"]["warning"]]

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "factorial experiment")
        section.proviso = (
            f"Significant means p < {ALPHA} after Holm's correction over the measures and regions"
            f"{analysed.at_main_width}. An effect that is not significant may still exist: see its "
            "interval."
        )
        for variant, own in analysed.main_tables("effects").items():
            tables = Tables(**own)
            whose = with_models([variant])
            section.findings += paragraphs.findings(tables, whose)
            section.warnings += list(tables.warnings["warning"])
            manuscript = write_up(tables, self, study.texts[analysed.corpus].exclusions)
            named = [replace(each, name=_named(each.name, variant)) for each in manuscript.tables]
            blocks: list[Figure | Manuscript | Table] = [*figures(tables)]
            blocks.append(replace(manuscript, tables=named))
            blocks += [
                Table(f"all-{name}", caption, own[name], folded=True)
                for name, caption in _FOLDED.items()
                if len(own[name])
            ]
            section.blocks += [f"Results{whose}:"] * bool(variant)
            section.blocks += [replace(block, name=_named(block.name, variant)) for block in blocks]
        return section


def _named(name: str, variant: str) -> str:
    return f"{name}-{variant}" if variant else name
