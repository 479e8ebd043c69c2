"""The stimuli's length, frequency and surprisal at the critical region, by condition."""

from collections.abc import Iterable, Iterator
from typing import Literal

import pandas as pd

from readlab.analysis.base import Analysis, Metric, PredictedCorpus, Result
from readlab.errors import ReadlabError
from readlab.experiment.stimuli import USUAL_VALUES, StimuliSettings, compare
from readlab.report.blocks import Figure, Section, tables_of
from readlab.report.experiment.stimuli import stimuli_figure, stimuli_sentences
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, opened, with_models


class StimuliAnalysis(StimuliSettings, Analysis):
    """It reads only the words, so its corpus needs no readings."""

    kind: Literal["stimuli"] = "stimuli"

    def reads(self) -> list[str]:
        return [*self.factor_columns(), *self.critical_columns(), *self.values]

    def reads_if_present(self) -> list[str]:
        return [] if self.values else [*USUAL_VALUES, "*surprisal*"]

    def run(self, corpus: PredictedCorpus) -> Result:
        if not corpus.has_words:
            raise ReadlabError("The corpus has no words. Name its `stimuli`.")
        details = compare(corpus.words, self).by_name()
        return Result(details.pop("differences"), details)

    def readings_used(self, corpus: PredictedCorpus) -> pd.DataFrame:
        return corpus.readings.iloc[:0]

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            name = f"{row['value']}/{row['contrast'].replace('(', '').replace(')', '')}"
            yield Metric(f"{name}/difference", row["difference"])
            yield Metric(f"{name}/p", row["p"], headline=False)

    def notes(self, result: Result) -> Iterable[str]:
        return result.details["warnings"]["warning"]

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "the stimuli at the critical region")
        section.proviso = (
            f"These are t tests over items, at an uncorrected p < {ALPHA}{analysed.at_main_width}. "
            "They cannot show that conditions are matched."
        ) + analysed.definitions(analysed.table["value"].unique())
        for variant, own in analysed.main_tables("differences").items():
            whose = with_models([variant])
            sentences = stimuli_sentences(own["differences"], own["outliers"])
            section.findings += [opened(whose, sentence) for sentence in sentences]
            section.warnings += [w for w in own["warnings"]["warning"] if w not in section.warnings]
            caption = (
                f"The critical region{whose}{analysed.at_main_width}. A line joins an item's "
                "versions, diamonds are means, and the items that stand out are named."
            )
            drawn = stimuli_figure(own["items"], own["outliers"])
            section.blocks.append(Figure(f"items-{variant}".removesuffix("-"), caption, drawn))
        section.blocks += tables_of(analysed, "By condition", analysed.details["means"], "means-")
        section.blocks += tables_of(analysed, "Differences, with 95% intervals")
        return section
