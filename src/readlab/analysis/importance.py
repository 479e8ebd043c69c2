"""Readers' relative fixations beside models' importance (Hollenstein and Beinborn 2021)."""

import fnmatch
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from readlab.analysis.base import Analysis, Result
from readlab.analysis.noise_ceiling import noise_ceiling
from readlab.corpus.conditions import select
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.predictors.controls import word_frequency, word_length
from readlab.stats.comparison import adjust_p
from readlab.stats.correlation.sentences import (
    FIGURES,
    UndefinedError,
    bootstrap_interval,
    correlate,
    spearman_by_sentence,
)

HUMAN = "relative_fixation"
CONTROLS = ["word_length", "word_frequency"]


class ImportanceAnalysis(Analysis):
    """The words gain `relative_fixation` from `measure`, `word_length`, and `word_frequency` in
    `language`, unless they have columns of those names."""

    measure: str
    language: str
    predictors: list[str] = Field(min_length=1)
    seed: int = 0

    def reads(self) -> list[str]:
        return [self.measure, *self.predictors]

    def derives(self) -> list[str]:
        return [HUMAN, *CONTROLS]

    def _all_words(self, corpus: Corpus) -> pd.DataFrame:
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


class FixationCorrelations(ImportanceAnalysis):
    """The paper's Table 1, with the controls without which it misleads: length and frequency as
    predictors, each model's correlation given those two, and the noise ceiling."""

    kind: Literal["fixation_correlations"]
    permutations: NonNegativeInt = 100

    def run(self, corpus: Corpus) -> Result:
        words = self._words(corpus)
        rows = []
        for predictor in dict.fromkeys([*self.predictors, *CONTROLS]):
            variants: dict[str, dict] = {
                "spearman": {"permutations": self.permutations},
                "kendall": {"method": "kendall"},
            }
            if predictor not in CONTROLS:
                variants |= {"kl": {"method": "kl"}, "partial": {"controls": CONTROLS}}
            for name, options in variants.items():
                options = {"permutations": 0, "seed": self.seed} | options
                try:
                    figures = correlate(words, HUMAN, predictor, **options).to_dict()
                except UndefinedError:
                    figures = {"n": 0, "undefined": words["sentence_id"].nunique()}
                rows.append({"predictor": predictor, "statistic": name, **figures})
        shares = corpus.fixation_shares(self.measure).merge(words[KEY])
        for name, r in zip(
            ("split_half", "ceiling"), noise_ceiling(shares, self.seed), strict=True
        ):
            rows.append({"predictor": "readers", "statistic": name, "mean": r})
        table = pd.DataFrame(rows).reindex(columns=["predictor", "statistic", *FIGURES])
        shuffled = table.dropna(subset="permutation").set_index("predictor")["permutation"]
        metrics = dict(
            zip(table["predictor"] + "/" + table["statistic"], table["mean"], strict=True)
        )
        return Result(table, metrics | {f"{name}/permutation": r for name, r in shuffled.items()})


class LexicalCorrelations(ImportanceAnalysis):
    """The paper's Table 2: Spearman's correlation of each importance with length and frequency,
    averaged over the sentences, and over all words at once."""

    kind: Literal["lexical_correlations"]

    def run(self, corpus: Corpus) -> Result:
        words, normalised = self._normalised(corpus)
        rows = []
        metrics: dict[str, float] = {}
        for name in normalised:
            for control in CONTROLS:
                figures = {
                    "per_sentence": spearman_by_sentence(words, str(name), control).mean(),
                    "per_word": normalised[name].corr(words[control], method="spearman"),
                }
                rows.append({"importance": name, "control": control, **figures})
                metrics |= {f"{name}/{control}/{key}": r for key, r in figures.items()}
        return Result(pd.DataFrame(rows), metrics)


class ImportanceProfile(ImportanceAnalysis):
    """The paper's figures: the mean of each importance, where 1 is the sentence's average, for
    each value of the columns in `by`. Frequencies are rounded to whole Zipf values."""

    kind: Literal["importance_profile"]
    by: list[str] = Field(min_length=1)

    def reads(self) -> list[str]:
        return [*super().reads(), *self.by]

    def run(self, corpus: Corpus) -> Result:
        words, normalised = self._normalised(corpus)
        words = with_columns(words.round({"word_frequency": 0}), self.by)
        groups = normalised.groupby([words[name] for name in self.by], dropna=False)
        return Result(groups.mean().assign(n=groups.size()).reset_index())


class PairedCorrelations(ImportanceAnalysis):
    """For each pair of predictors (`*` matches any text), the difference between their
    correlations with the relative fixation: a paired t test over the sentences, Holm-corrected."""

    kind: Literal["paired_correlations"]

    def run(self, corpus: Corpus) -> Result:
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
        metrics = {
            f"{row['pair']}/{name}": row[name]
            for row in table.to_dict("records")
            for name in ("difference", "t", "p_holm")
        }
        return Result(table, metrics)
