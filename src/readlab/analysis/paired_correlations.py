"""Whether two predictors differ in how they correlate with readers' relative fixations."""

import fnmatch
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from readlab.analysis.base import Metric, PredictedCorpus, Result
from readlab.analysis.importance import HUMAN, ImportanceAnalysis
from readlab.errors import ReadlabError, unknown
from readlab.report.blocks import Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, counted, listed, number, with_models
from readlab.stats.comparison import adjust_p
from readlab.stats.correlation.sentences import bootstrap_interval, spearman_by_sentence

_LENGTH = "word_length"


class PairedCorrelations(ImportanceAnalysis):
    """For each pair of predictors (`*` matches any text), the difference between their
    correlations with the relative fixation: a paired t test over the sentences, Holm-corrected."""

    kind: Literal["paired_correlations"] = "paired_correlations"

    def run(self, corpus: PredictedCorpus) -> Result:
        from scipy.stats import ttest_1samp

        words = self._words(corpus)
        by_sentence: dict[str, pd.Series] = {}
        for pattern in self.predictors:
            names = fnmatch.filter(words.columns, pattern)
            if not names:
                raise unknown("column", pattern, words.columns)
            by_sentence |= {name: spearman_by_sentence(words, HUMAN, name) for name in names}
        rows = []
        for first, second in combinations(by_sentence, 2):
            differences = (by_sentence[first] - by_sentence[second]).dropna().to_numpy()
            if not len(differences):
                raise ReadlabError(f"No sentence has a correlation for both {first} and {second}.")
            lower, upper = bootstrap_interval(differences, np.random.default_rng(self.seed))
            test = ttest_1samp(differences, 0)
            interval = (differences.mean(), lower, upper, len(differences))
            rows.append((f"{first}-{second}", *interval, test.statistic, test.pvalue))
        table = pd.DataFrame(rows, columns=["pair", "difference", "lower", "upper", "n", "t", "p"])
        table["p_holm"] = adjust_p(table["p"].fillna(1), "holm")
        return Result(table)

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            for name in ("difference", "t", "p_holm"):
                yield Metric(f"{row['pair']}/{name}", row[name], headline=name == "t")

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "differences between correlations")
        if analysed.table.empty:
            return section
        for variant, rows in analysed.by_variant(analysed.main_rows(analysed.table)).items():
            where = with_models([variant]) + analysed.at_main_width
            section.findings.append(
                f"In {(rows['p_holm'] < ALPHA).sum()} of {counted(len(rows), 'pair')} of predictors"
                f"{where}, the correlations with readers clearly differ."
            )
            section.findings += _against_length(rows)
        section.proviso = (
            f"Clear means a Holm-corrected p < {ALPHA}, in paired t tests over sentences."
        )
        table = analysed.table.drop(columns="corpus")
        caption = (
            "The first predictor's correlation minus the second's, with 95% bootstrap intervals."
        )
        section.blocks = [Table("pairs", caption, table)]
        return section


def _against_length(pairs: pd.DataFrame) -> list[str]:
    others = defaultdict(list)
    for row in pairs.to_dict("records"):
        other = row["pair"].removesuffix(f"-{_LENGTH}").removeprefix(f"{_LENGTH}-")
        if other != row["pair"]:
            lead = row["difference"] * (1 if row["pair"] == f"{_LENGTH}-{other}" else -1)
            if row["p_holm"] < ALPHA:
                how = "higher than" if lead > 0 else "lower than"
                others[how].append(f"{other} (by {number(abs(lead))})")
            else:
                others["not clearly different from"].append(other)
    return [
        f"Word length's correlation is {how} that of {listed(names)}."
        for how, names in others.items()
    ]
