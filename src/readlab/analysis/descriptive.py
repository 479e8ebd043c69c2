"""Analyses that need no mixed model: listings, means, correlations and paired tests."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from readlab.analysis.base import Analysis, Result
from readlab.corpus.conditions import select
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import with_columns, with_numbers


class Listing(Analysis):
    """The columns in `show` for the chosen words."""

    kind: Literal["listing"]
    show: list[str]

    def reads(self) -> list[str]:
        return self.show

    def run(self, corpus: Corpus) -> Result:
        columns = list(dict.fromkeys([*KEY, "word", *self.show]))
        return Result(_chosen(self, corpus.words, [])[columns])


class LogMeans(Analysis):
    """The mean of log(`measure`) over the chosen readings, for each value of `by`."""

    kind: Literal["log_means"]
    measure: str
    by: str

    def reads(self) -> list[str]:
        return [self.measure, self.by]

    def run(self, corpus: Corpus) -> Result:
        table = _chosen(self, corpus.joined(), [self.measure])
        if (table[self.measure] <= 0).any():
            raise ReadlabError(f"0 has no logarithm: add '{self.measure} > 0' to rows.")
        logs = table[self.measure].transform(np.log).groupby(table[self.by])
        means = logs.agg(mean="mean", sd="std", n="count")
        metrics = {f"{level}/mean": mean for level, mean in means["mean"].items()}
        return Result(means.reset_index(), metrics)


class WordCorrelations(Analysis):
    """Pearson's r over the chosen words, for each pair of columns, where both have a value.

    With `agreement`, also the share of words for which the two are equal.
    """

    kind: Literal["word_correlations"]
    pairs: list[tuple[str, str]] = Field(min_length=1)
    agreement: bool = False

    def reads(self) -> list[str]:
        return [column for pair in self.pairs for column in pair]

    def run(self, corpus: Corpus) -> Result:
        words = _chosen(self, corpus.words, self.reads())
        rows = []
        metrics: dict[str, float] = {}
        for x, y in self.pairs:
            both = words.dropna(subset=[x, y])
            figures = {"r": both[x].corr(both[y])}
            if self.agreement:
                figures["equal"] = (both[x] == both[y]).mean()
            rows.append({"x": x, "y": y, **figures, "n": len(both)})
            metrics |= {f"{x}-{y}/{name}": value for name, value in figures.items()}
        return Result(pd.DataFrame(rows), metrics)


class PairedTest(Analysis):
    """For each of `values`, a paired t test of the first of two `levels` of `factor` minus the
    second. A pair is one value of `by`, with the mean of its chosen words at each level."""

    kind: Literal["paired_test"]
    values: list[str] = Field(min_length=1)
    factor: str
    levels: tuple[str, str]
    by: str

    def reads(self) -> list[str]:
        return [*self.values, self.factor, self.by]

    def run(self, corpus: Corpus) -> Result:
        from scipy.stats import ttest_1samp

        words = _chosen(self, corpus.words, self.values)
        first, second = (
            select(words, [f"{self.factor} == {level}"])[0].groupby(self.by)[self.values].mean()
            for level in self.levels
        )
        rows = []
        metrics: dict[str, float] = {}
        for value in self.values:
            differences = (first[value] - second[value]).dropna()
            test = ttest_1samp(differences, 0)
            lower, upper = test.confidence_interval()
            figures = {"difference": differences.mean(), "t": test.statistic, "p": test.pvalue}
            rows.append(
                {"value": value, "contrast": " - ".join(self.levels), **figures}
                | {"df": test.df, "lower": lower, "upper": upper}
            )
            metrics |= {f"{value}/{name}": figure for name, figure in figures.items()}
        return Result(pd.DataFrame(rows), metrics)


def _chosen(analysis: Analysis, table: pd.DataFrame, numbers: list[str]) -> pd.DataFrame:
    return select(with_numbers(with_columns(table, analysis.reads()), numbers), analysis.rows)[0]
