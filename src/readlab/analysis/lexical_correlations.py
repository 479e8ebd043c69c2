"""How importances correlate with the words' length and frequency."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd

from readlab.analysis.base import Metric, PredictedCorpus, Result
from readlab.analysis.importance import CONTROLS, ImportanceAnalysis
from readlab.report.blocks import Section, Table
from readlab.report.study import Analysed, Study
from readlab.stats.correlation.sentences import spearman_by_sentence


class LexicalCorrelations(ImportanceAnalysis):
    """The paper's Table 2: Spearman's correlation of each importance with length and frequency,
    averaged over the sentences, and over all words at once."""

    kind: Literal["lexical_correlations"] = "lexical_correlations"

    def run(self, corpus: PredictedCorpus) -> Result:
        words, normalised = self._normalised(corpus)
        rows = []
        for name in normalised:
            for control in CONTROLS:
                figures = {
                    "per_sentence": spearman_by_sentence(words, str(name), control).mean(),
                    "per_word": normalised[name].corr(words[control], method="spearman"),
                }
                rows.append({"importance": name, "control": control, **figures})
        return Result(pd.DataFrame(rows))

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            for key in ("per_sentence", "per_word"):
                name = f"{row['importance']}/{row['control']}/{key}"
                yield Metric(name, row[key], headline=False)

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "importance, length and frequency")
        caption = "Spearman's correlation: the mean per sentence, and over all words at once."
        section.blocks = [Table("correlations", caption, analysed.table.drop(columns="corpus"))]
        return section
