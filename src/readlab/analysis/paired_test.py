"""Paired t tests of the stimuli's values between two conditions."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd
from pydantic import Field

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result
from readlab.corpus.conditions import select
from readlab.errors import ReadlabError
from readlab.report.blocks import Section, tables_of
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, at_widths, opened, span, with_models


class PairedTest(Analysis):
    """For each of `values`, a paired t test of the first of two `levels` of `factor` minus the
    second. A pair is one value of `by`, with the mean of its chosen words at each level."""

    kind: Literal["paired_test"] = "paired_test"
    values: list[str] = Field(min_length=1)
    factor: str
    levels: tuple[str, str]
    by: str

    def reads(self) -> list[str]:
        return [*self.values, self.factor, self.by]

    def run(self, corpus: PredictedCorpus) -> Result:
        from scipy.stats import ttest_1samp

        words = self.chosen_words(corpus, self.values)
        first, second = (
            select(words, [f"{self.factor} == {level}"])[0].groupby(self.by)[self.values].mean()
            for level in self.levels
        )
        if len(first.index.intersection(second.index)) < 2:
            raise ReadlabError(
                f"Fewer than two values of {self.by} occur at both levels of {self.factor}, so "
                "there are no pairs to test. `by` names what the two conditions share, as an item."
            )
        rows = []
        for value in self.values:
            differences = (first[value] - second[value]).dropna()
            test = ttest_1samp(differences, 0)
            lower, upper = test.confidence_interval()
            rows.append(
                {"value": value, "contrast": " - ".join(self.levels)}
                | {"difference": differences.mean(), "t": test.statistic, "p": test.pvalue}
                | {"df": test.df, "lower": lower, "upper": upper}
            )
        return Result(pd.DataFrame(rows))

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            for name in ("difference", "t", "p"):
                yield Metric(f"{row['value']}/{name}", row[name], headline=name == "t")

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "paired tests")
        first, second = self.levels
        for variant, own in analysed.by_variant(analysed.table).items():
            for value, rows in own.groupby("value", sort=False):
                sentence = (
                    f"{value}, where {self.factor} is {first} rather than {second}, is "
                    f"{_verdict(rows, analysed.widths)}."
                )
                section.findings.append(opened(with_models([variant]), sentence))
        section.proviso = (
            f"These are t tests, paired by {self.by}, at an uncorrected p < {ALPHA}."
            f"{analysed.definitions(self.values)}"
        )
        section.blocks += tables_of(analysed, "Differences with 95% intervals and uncorrected p")
        return section


def _verdict(rows: pd.DataFrame, widths: list[int]) -> str:
    clear = rows[rows["p"] < ALPHA]
    sides = {"higher": clear[clear["t"] > 0], "lower": clear[clear["t"] < 0]}
    clauses = [
        f"{side}{at_widths(list(tests.get('k', [])), widths)} (t = {span(tests['t'])})"
        for side, tests in sides.items()
        if len(tests)
    ]
    return " and ".join(clauses) or "not clearly different"
