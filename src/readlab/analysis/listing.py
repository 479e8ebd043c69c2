"""Columns of the chosen words, as they are."""

from collections.abc import Iterable
from typing import Literal

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result
from readlab.corpus.words import KEY
from readlab.report.blocks import Section, tables_of
from readlab.report.study import Analysed, Study


class Listing(Analysis):
    """The columns in `show` for the chosen words."""

    kind: Literal["listing"] = "listing"
    show: list[str]

    def reads(self) -> list[str]:
        return self.show

    def run(self, corpus: PredictedCorpus) -> Result:
        columns = list(dict.fromkeys([*KEY, "word", *self.show]))
        return Result(self.chosen_words(corpus)[columns])

    def metrics(self, result: Result) -> Iterable[Metric]:
        return []

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "listing")
        section.blocks += tables_of(analysed, "The chosen words")
        return section
