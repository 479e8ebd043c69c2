import numpy as np
import pandas as pd
import pytest
from scipy import stats

from readlab import correlate, exclude
from readlab.analysis.fixation_correlations import FixationCorrelations
from readlab.analysis.importance_profile import ImportanceProfile
from readlab.analysis.lexical_correlations import LexicalCorrelations
from readlab.analysis.paired_correlations import PairedCorrelations
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY, as_words
from tests.analysis.running import analysed, figures

SHARED = {"measure": "TRT", "language": "en"}


@pytest.fixture(scope="module")
def corpus():
    """Simulated readers, whose times are `truth` and noise, whatever a word's length."""
    random = np.random.default_rng(0)
    vocabulary = ["a", "of", "the", "house", "owl", "telescope", "because", "hid"]
    words = as_words([" ".join(random.choice(vocabulary, 30)) for _ in range(40)])
    words = words.assign(truth=random.normal(300, 30, len(words)), noise=random.random(len(words)))
    readings = words[[*KEY, "truth"]].merge(pd.DataFrame({"reader": range(8)}), how="cross")
    readings["TRT"] = (readings.pop("truth") + random.normal(0, 70, len(readings))).clip(lower=1)
    return Corpus(words, readings)


def test_the_noise_ceiling_is_what_the_true_times_reach(corpus):
    analysis = FixationCorrelations(kind="fixation_correlations", predictors=["truth"], **SHARED)
    metrics = figures(analysed(analysis, corpus))
    # Spearman and Brown's formula is for linear correlations, so with ranks it is approximate.
    assert metrics["readers/ceiling"] == pytest.approx(metrics["truth/spearman"], abs=0.05)
    assert metrics["readers/split_half"] < 0.5 < metrics["readers/ceiling"]
    assert metrics["truth/partial"] == pytest.approx(metrics["truth/spearman"], abs=0.03)
    assert abs(metrics["word_length/spearman"]) < 0.1


def test_the_paired_test_is_scipys_on_the_sentences_correlations(corpus):
    analysis = PairedCorrelations(kind="paired_correlations", predictors=["tr*", "noise"], **SHARED)
    (row,) = analysis.run(corpus).table.itertuples()
    words = corpus.words.assign(human=corpus.relative_fixation("TRT"))
    pair = (correlate(words, "human", name).by_sentence for name in ("truth", "noise"))
    assert (row.pair, row.t) == ("truth-noise", pytest.approx(stats.ttest_rel(*pair).statistic))
    assert row.lower < row.difference < row.upper


def test_profiles_and_word_level_correlations_ignore_a_sentences_scale(corpus):
    words = corpus.words.assign(score=lambda t: t["word"].str.len() * t["sentence_id"] ** 2)
    scaled, options = Corpus(words, corpus.readings), {"predictors": ["score"], **SHARED}
    profile = ImportanceProfile(kind="importance_profile", by=["word_length"], **options)
    table = profile.run(scaled).table
    expected = table["word_length"] / words["word"].str.len().mean()
    assert table["score"].tolist() == pytest.approx(expected.tolist(), rel=0.05)
    metrics = figures(analysed(LexicalCorrelations(**options), scaled))
    assert metrics["score/word_length/per_sentence"] == pytest.approx(1)
    assert metrics["score/word_length/per_word"] > 0.95


def profile_by_position(corpus, **options):
    options |= {"predictors": ["score"], "by": ["word_index"], **SHARED}
    return ImportanceProfile(kind="importance_profile", **options).run(corpus).table


def test_a_profile_of_some_words_is_relative_to_their_whole_sentences(corpus):
    scored = Corpus(corpus.words.assign(score=corpus.words["word_index"]), corpus.readings)
    table = profile_by_position(scored, rows=["word_index == 30"])
    assert table["score"].tolist() == pytest.approx([30 / 15.5])


def test_a_profile_leaves_excluded_words_out_for_models_as_for_readers(corpus):
    words = corpus.words.assign(score=np.where(corpus.words["word_index"].isin([1, 30]), 9, 2))
    table = profile_by_position(exclude(Corpus(words, corpus.readings), edges=True)[0])
    assert table["score"].tolist() == [1] * 28
    assert table["relative_fixation"].mean() == pytest.approx(1)


@pytest.mark.parametrize("name", ["word_frequency", "Word_Frequency"])
def test_a_corpus_keeps_its_own_controls_and_an_undefined_statistic_is_counted(corpus, name):
    words = corpus.words.assign(**{name: corpus.words["truth"]})
    analysis = FixationCorrelations(kind="fixation_correlations", predictors=["truth"], **SHARED)
    table = analysis.run(Corpus(words, corpus.readings)).table.set_index(["predictor", "statistic"])
    assert table["mean"]["word_frequency", "spearman"] == table["mean"]["truth", "spearman"]
    assert table.loc[("truth", "partial"), ["n", "undefined"]].tolist() == [0, 40]
