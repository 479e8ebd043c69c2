"""How well predictors rank a sentence's words as its readers' fixations do."""

from typing import Literal

import pandas as pd
from pydantic import Field, NonNegativeInt

from readlab.analysis.base import Analysis, Result, select
from readlab.corpus.controls import word_length
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import with_columns
from readlab.stats.correlation.spearman import correlate


class FixationCorrelations(Analysis):
    """Spearman's correlation, per sentence, of the relative fixation from `measure` with each
    of `predictors`. Word length is always among them: without it the others mislead."""

    kind: Literal["fixation_correlations"]
    measure: str
    predictors: list[str] = Field(min_length=1)
    permutations: NonNegativeInt = 100
    seed: int = 0

    def reads(self) -> list[str]:
        return [self.measure, *self.predictors]

    def run(self, corpus: Corpus) -> Result:
        corpus = Corpus(corpus.words, with_columns(corpus.readings, [self.measure]))
        words = corpus.words.assign(
            relative_fixation=corpus.relative_fixation(self.measure),
            word_length=word_length(corpus.words["word"]),
        )
        words, _ = select(words, self.rows)
        rows, metrics = [], {}
        for predictor in dict.fromkeys([*self.predictors, "word_length"]):
            result = correlate(
                words,
                "relative_fixation",
                predictor,
                permutations=self.permutations,
                seed=self.seed,
            )
            rows.append({"predictor": predictor, **result.to_dict()})
            metrics[f"{predictor}/spearman"] = result.mean
            metrics[f"{predictor}/permutation"] = result.permutation
        return Result(pd.DataFrame(rows), metrics)
