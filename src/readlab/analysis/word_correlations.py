"""Correlations between columns of the words."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd
from pydantic import Field

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result
from readlab.report.blocks import Section, tables_of
from readlab.report.study import Analysed, Study


class WordCorrelations(Analysis):
    """Pearson's r over the chosen words, for each pair of columns, where both have a value.

    With `agreement`, also the share of words for which the two are equal.
    """

    kind: Literal["word_correlations"] = "word_correlations"
    pairs: list[tuple[str, str]] = Field(min_length=1)
    agreement: bool = False

    def reads(self) -> list[str]:
        return [column for pair in self.pairs for column in pair]

    def run(self, corpus: PredictedCorpus) -> Result:
        words = self.chosen_words(corpus, self.reads())
        rows = []
        for x, y in self.pairs:
            both = words.dropna(subset=[x, y])
            figures = {"r": both[x].corr(both[y])}
            if self.agreement:
                figures["equal"] = (both[x] == both[y]).mean()
            rows.append({"x": x, "y": y, **figures, "n": len(both)})
        return Result(pd.DataFrame(rows))

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            for name in ["r", "equal"] if self.agreement else ["r"]:
                yield Metric(f"{row['x']}-{row['y']}/{name}", row[name], headline=name == "r")

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "correlations over words")
        section.blocks += tables_of(analysed, "Pearson's r over n words")
        return section
