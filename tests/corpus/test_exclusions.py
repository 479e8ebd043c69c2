import numpy as np
import pandas as pd
import pytest

from readlab.corpus.corpus import Corpus
from readlab.corpus.excluded_words import beside_punctuation
from readlab.corpus.exclusions import exclude
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError

WORDS = as_words(["a b c d"])


def corpus(times, words=WORDS, **columns):
    readings = pd.concat(
        words[["sentence_id", "word_index"]].assign(reader=reader, TFT=own)
        for reader, own in enumerate(times)
    )
    return Corpus(words, readings.assign(**columns))


def test_an_excluded_time_is_no_skip_and_a_skip_is_not_excluded():
    before = corpus([(100, 0, 5000, 300), (100, np.nan, 100, 200)])
    after, counts = exclude(before, times=[80, 2000])
    assert after.relative_fixation("tft").tolist() == [0.25, 0, 0.25, 0.625]
    assert counts.to_numpy().tolist()[1:] == [
        ["TFT below 80", "TFT times", 0, 6],
        ["TFT above 2000", "TFT times", 1, 5],
    ]
    again, _ = exclude(after, outliers=3)
    assert again.relative_fixation("TFT").equals(after.relative_fixation("TFT"))


def test_an_excluded_word_is_no_skip_but_one_without_a_row_still_is():
    before = corpus([(100, 100, 300, 100), (100, 100, 100, 100)])
    after, counts = exclude(Corpus(WORDS, before.readings.iloc[[0, 1, 2, 3, 6]]), edges=True)
    np.testing.assert_array_equal(after.relative_fixation("TFT"), [np.nan, 0.125, 0.875, np.nan])
    assert after.words.equals(WORDS)
    assert counts["excluded"].tolist() == [0, 2, 2]


def test_outliers_are_judged_within_each_reader_after_the_cut_offs():
    times = np.random.default_rng(1).lognormal([[5], [6]], 0.5, (2, 200))
    times[:, :20] = 0
    after, counts = exclude(
        corpus(times, as_words(["a " * 200])), times={"tft": [None, 1000]}, outliers=2
    )
    for own, found in zip(times, after.readings["TFT"].to_numpy().reshape(2, -1), strict=True):
        kept = own[(own > 0) & (own <= 1000)]
        kept = kept[abs(kept - kept.mean()) <= 2 * kept.std(ddof=1)]
        assert found[found > 0].tolist() == kept.tolist()
    assert counts["excluded"].sum() == after.readings["TFT"].isna().sum() > 10


def test_a_readers_accuracy_is_the_mean_over_trials_with_a_question():
    words = as_words(["a b c d e", "f", "g"])
    accuracy = [0] * 5 + [1, np.nan] + [1] * 5 + [0, 0]
    after, counts = exclude(
        corpus([200, 200], words, accuracy=accuracy),
        readers="accuracy < 0.5",
        trials="accuracy < 1",
    )
    assert after.joined()[["reader", "word"]].to_numpy().tolist() == [[0, "f"], [0, "g"]]
    assert counts["unit"].tolist()[1:] == ["readers", "readings", "trials", "readings"]
    assert counts["excluded"].tolist()[1:] == [1, 7, 1, 5]


def test_an_accuracy_in_percent_is_not_compared_with_a_share():
    before = corpus([200, 200], Accuracy=[85] * 4 + [55] * 4)
    assert set(exclude(before, readers="accuracy < 80")[0].readings["reader"]) == {0}
    with pytest.raises(ReadlabError, match="goes up to 85"):
        exclude(before, readers="accuracy < 0.8")


def test_punctuation_counts_attached_or_alone_but_not_within_a_word():
    words = as_words(["so, don't “go a है। b c — d", "e ."])
    assert words["word"][~beside_punctuation(words)].tolist() == ["don't", "a", "b"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"readers": "acuracy < 1"}, "Did you mean 'accuracy'"),
        ({"readers": "accuracy"}, "not a condition"),
        ({"trials": "accuracy == 1"}, "No readings are left"),
        ({"trials": "word == a"}, "varies"),
        ({"times": {"TFTT": [80, 2000]}}, "Did you mean 'TFT'"),
        ({"times": [2000, 80]}, "the shortest and the longest"),
        ({"times": [0.08, 2]}, "milliseconds"),
        ({"outliers": True}, "outliers"),
    ],
)
def test_a_faulty_exclusion_is_refused(settings, message):
    with pytest.raises(ReadlabError, match=message):
        exclude(corpus([200], accuracy=1), **settings)
