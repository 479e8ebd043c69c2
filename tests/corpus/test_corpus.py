import numpy as np
import pandas as pd
import pytest

from readlab.corpus.corpus import Corpus
from readlab.corpus.named import read_corpus
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.predictors.controls import word_length

WORDS = as_words(["a b"])


def readings(times):
    rows = [
        (reader, 1, index, time)
        for reader, own in enumerate(times)
        for index, time in enumerate(own, start=1)
    ]
    return pd.DataFrame(rows, columns=["reader", "sentence_id", "word_index", "TRT"])


def test_relative_fixation_counts_skips_but_not_readers_who_read_nothing():
    corpus = Corpus(WORDS, readings([(100, 300), (0, 50), (0, 0)]))
    assert corpus.relative_fixation("TRT").tolist() == [0.125, 0.875]


def test_a_first_reading_counts_if_only_the_rereading_has_a_trial():
    twice = readings([(100, 300), (300, 100)]).assign(
        reader=1, trial=[None, None, "again", "again"]
    )
    assert Corpus(WORDS, twice).checked().relative_fixation("TRT").tolist() == [0.5, 0.5]


def test_residual_times_have_no_relative_fixation():
    with pytest.raises(ReadlabError, match=r"Row 2 .* has a negative TRT"):
        Corpus(WORDS, readings([(30, -20)])).relative_fixation("TRT")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"word_index": [0, 1]}, r"Row 1 of the readings .* a word that the words lack"),
        ({"sentence_id": ["1", "practice"]}, r"Row 2 .*sentence practice.* the words lack"),
        ({"word_index": [1, 1]}, r"Row 2 .* repeats a reader's word"),
        ({"word": ["a", "c"]}, r"Row 2 .* another word than in the words"),
    ],
)
def test_readings_that_do_not_fit_the_words_are_refused(change, message):
    with pytest.raises(ReadlabError, match=message):
        Corpus(WORDS, readings([(1, 2)]).assign(**change)).checked()


def test_readings_may_repeat_the_words_columns():
    corpus = Corpus(WORDS, readings([(1, 2)]).assign(word=["a", "b"])).checked()
    assert corpus.joined()["word"].tolist() == ["a", "b"]


def test_length_counts_a_letter_with_its_marks_once():
    assert word_length(pd.Series(["cafe\u0301", "की", "👍🏽"])).tolist() == [4, 1, 1]


def test_a_missing_corpus_names_the_remedy(tmp_path):
    with pytest.raises(ReadlabError, match="readlab fetch"):
        read_corpus("zuco", tmp_path / "absent")


def test_the_hindi_stimuli_have_their_swallowed_words_back(hindi):
    assert (len(hindi.words), hindi.words["sentence_id"].nunique()) == (2610, 153)
    assert hindi.words["syll_len"].isna().sum() == 14
    assert not hindi.words["word"].str.contains(r'[\s"]').any()
    assert hindi.joined()["reader"].nunique() == 30


def test_relative_fixations_equal_the_published_averages(corpora):
    corpus = read_corpus("zuco", corpora / "geco-zuco")
    words = corpus.words.assign(share=corpus.relative_fixation("TRT"))
    ours = {" ".join(s["word"]): s["share"].to_numpy() for _, s in words.groupby("sentence_id")}
    texts, averages = (
        (corpora / f"geco-zuco/results/zuco_{name}.txt").read_text("utf-8").splitlines()
        for name in ("sentences", "relfix_averages")
    )
    equal = [
        np.allclose(ours[text], [float(share) for share in line.split(",")])
        for text, line in zip(texts, averages, strict=True)
        if text in ours
    ]
    # The rest are sentences whose readings the authors pooled otherwise.
    assert len(equal) > 850
    assert np.mean(equal) > 0.97


def test_geco_keeps_the_word_that_was_saved_as_missing(corpora):
    words = read_corpus("geco", corpora / "geco-zuco").words
    assert words["sentence_id"].nunique() == 4898
    assert ((words["word"] == "none") & (words["word"].shift() == "conditions")).any()
