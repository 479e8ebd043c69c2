"""Mean log times by condition."""

import textwrap
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result
from readlab.corpus.levels import at_own_level
from readlab.errors import ReadlabError
from readlab.report import drawing
from readlab.report.blocks import Figure, Section, tables_of
from readlab.report.study import Analysed, Study

_MOST_LEVELS = 30


class LogMeans(Analysis):
    """The mean of log(`measure`) over its chosen observations, for each value of `by`."""

    kind: Literal["log_means"] = "log_means"
    measure: str
    by: str

    def reads(self) -> list[str]:
        return [self.measure, self.by]

    def measured(self) -> list[str]:
        return [self.measure]

    def run(self, corpus: PredictedCorpus) -> Result:
        table = self.chosen(corpus.joined(), [self.measure])
        if (table[self.measure] <= 0).any():
            raise ReadlabError(f"0 has no logarithm: add '{self.measure} > 0' to rows.")
        table = at_own_level(table, self.measure, [self.by])
        logs = table[self.measure].transform(np.log).groupby(table[self.by])
        return Result(logs.agg(mean="mean", sd="std", n="count").reset_index())

    def metrics(self, result: Result) -> Iterator[Metric]:
        for level, mean in zip(result.table[self.by], result.table["mean"], strict=True):
            yield Metric(f"{level}/mean", mean, headline=False)

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, f"log {self.measure} by {self.by}")
        rows = analysed.main_rows(analysed.table)
        if 0 < rows[self.by].nunique() <= _MOST_LEVELS:
            section.blocks.append(self._figure(analysed, rows))
        section.blocks += tables_of(analysed, f"The mean and SD of log {self.measure} over n rows")
        return section

    def _figure(self, analysed: Analysed, rows: pd.DataFrame) -> Figure:
        levels = list(rows[self.by].unique())
        figure, ((axes,),) = drawing.panels(1, 1, 2.2)
        for place, (variant, own) in enumerate(analysed.by_variant(rows).items()):
            x = own[self.by].map(levels.index) + 0.08 * place
            margin = 1.96 * own["sd"] / np.sqrt(own["n"])
            axes.vlines(
                x, own["mean"] - margin, own["mean"] + margin, drawing.series(place)["color"]
            )
            drawing.points(axes, x, own["mean"], own, place, label=variant, linestyle="")
        labels = [textwrap.fill(str(level), 18, break_long_words=False) for level in levels]
        axes.set_xticks(range(len(levels)), labels, rotation=90 * (len(levels) > 5))
        axes.set(xlim=(-0.5, len(levels) - 0.5), xlabel=self.by, ylabel=f"mean log {self.measure}")
        drawing.legend(figure)
        caption = (
            f"Mean log {self.measure}{analysed.at_main_width}, with 1.96 standard errors. These "
            "take the readings as independent, so they are no test."
        )
        return Figure("means", caption, figure)
