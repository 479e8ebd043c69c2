"""What the analyses of relative importance share (Hollenstein and Beinborn 2021)."""

import pandas as pd
from pydantic import Field

from readlab.analysis.base import Analysis, PredictedCorpus
from readlab.analysis.privacy import FEWEST_READERS
from readlab.corpus.conditions import select
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import plain, with_numbers
from readlab.predictors.controls import word_frequency, word_length

HUMAN = "relative_fixation"
CONTROLS = ["word_length", "word_frequency"]


class ImportanceAnalysis(Analysis):
    """The words gain `relative_fixation` from `measure`, `word_length`, and `word_frequency` in
    `language`, unless they have columns of those names."""

    measure: str
    language: str
    predictors: list[str] = Field(min_length=1)
    seed: int = 0

    citations = ("importance", "wordfreq")

    def reads(self) -> list[str]:
        return [self.measure, *self.predictors]

    def reads_if_present(self) -> list[str]:
        return [HUMAN, *CONTROLS]

    def measured(self) -> list[str]:
        return [self.measure]

    def word_values(self, corpus: Corpus) -> dict[str, pd.Series]:
        shares = corpus.fixation_shares(self.measure)
        if "reader" in shares and not self.single_readers:
            shares = shares[shares.groupby(KEY)["reader"].transform("nunique") >= FEWEST_READERS]
        means = shares.groupby(KEY)["share"].mean()
        return {f"{self.measure}, relative": corpus.words.join(means, on=KEY)["share"]}

    def readings_used(self, corpus: PredictedCorpus) -> pd.DataFrame:
        # The tables hold means over sentences, which describe no single reader.
        return corpus.readings.iloc[:0]

    def _all_words(self, corpus: Corpus) -> pd.DataFrame:
        if corpus.words.empty:
            raise ReadlabError("Relative fixations need words, and this corpus has none.")
        derived = {
            HUMAN: lambda _: corpus.relative_fixation(self.measure),
            "word_length": lambda words: word_length(words["word"]),
            "word_frequency": lambda words: word_frequency(words["word"], self.language),
        }
        own = {plain(name): column for name, column in corpus.words.items()}
        return corpus.words.assign(**{name: own.get(name, how) for name, how in derived.items()})

    def _words(self, corpus: Corpus) -> pd.DataFrame:
        return select(self._all_words(corpus), self.rows)[0]

    def _normalised(self, corpus: Corpus) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The chosen words, and their importances as multiples of the sentence's mean.

        For readers and models alike, that mean is over all words with a relative fixation.
        """
        words = with_numbers(self._all_words(corpus), self.predictors).dropna(subset=HUMAN)
        importances = words[[HUMAN, *self.predictors]]
        normalised = importances / importances.groupby(words["sentence_id"]).transform("mean")
        chosen = select(words, self.rows)[0]
        return chosen, normalised.loc[chosen.index]
