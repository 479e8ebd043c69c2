import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordfreq import zipf_frequency

import readlab
from readlab.corpus.conditions import select
from readlab.corpus.named import read_corpus
from readlab.corpus.words import KEY, as_words
from readlab.errors import ReadlabError
from readlab.predictors.spillover import with_spillover


def test_length_is_in_graphemes_and_position_follows_word_index():
    words = pd.DataFrame(
        {"sentence_id": 1, "word_index": [2, 0, 1], "word": ["cafe\u0301", "की", "👩‍🔬"]}
    )
    table = readlab.controls(words)
    assert table["word_length"].tolist() == [4, 1, 1]
    assert table["word_position"].tolist() == [3, 1, 2]


def test_counts_ignore_case_and_outer_punctuation_and_no_pair_spans_two_sentences():
    table = readlab.controls(["The cat, sat"], counts_from=["the cat .", "Sat the cat!"])
    # Five words of three kinds, and five pairs of four kinds.
    assert table["word_frequency"].tolist() == pytest.approx(
        [math.log10(count / 8) + 9 for count in (3, 3, 2)]
    )
    assert table["bigram_frequency"].tolist() == pytest.approx(
        [math.log10(count / 9) + 9 for count in (2, 3, 1)]
    )


def test_a_region_has_the_mean_frequency_of_its_words():
    words = pd.DataFrame({"sentence_id": [1], "word_index": 1, "word": "the owl ,"})
    mean = (zipf_frequency("the", "en") + zipf_frequency("owl", "en")) / 2
    assert readlab.controls(words, language="en")["word_frequency"][0] == pytest.approx(mean)


def test_punctuation_alone_has_no_frequency():
    table = readlab.controls(["owls , hoot"], language="en")
    assert table["word_frequency"].isna().tolist() == [False, True, False]


def test_a_users_own_column_is_kept():
    table = readlab.controls(as_words(["a bb"]).assign(Word_Length=[7, 8]))
    assert table["Word_Length"].tolist() == [7, 8]
    assert "word_length" not in table


@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.integers(1, 4)), min_size=1, max_size=5),
    st.sampled_from(["sentence", "text"]),
    st.randoms(),
)
def test_spillover_equals_a_plain_loop_whatever_the_rows_order(sentences, context, random):
    rows = []
    for number, (text, size) in enumerate(sentences):
        indices = random.sample(range(1, size + 1), size)
        rows += [(text, number, index, "w", 10 * number + index) for index in indices]
    words = pd.DataFrame(rows, columns=["text_id", *KEY, "word", "x"], index=[0] * len(rows))
    found = readlab.spillover(words, "x", lags=2, context=context).set_index("x")
    read = {}
    for text, number, _, _, x in sorted(rows, key=lambda row: row[-1]):
        earlier = read.setdefault(text if context == "text" else number, [-1, -1])
        assert found.loc[x, ["x_prev2", "x_prev1"]].fillna(-1).tolist() == earlier[-2:]
        earlier.append(x)


def test_spillover_is_missing_where_the_previous_word_has_no_row():
    words = as_words(["a b c d"]).assign(x=[1, 2, 3, 4]).drop(index=1)
    assert readlab.spillover(words, "x")["x_prev1"].fillna(0).tolist() == [0, 0, 3]


def test_spillover_overwrites_nothing():
    with pytest.raises(ReadlabError, match="already have a column 'x_prev1'"):
        readlab.spillover(as_words(["a b"]).assign(x=1, x_prev1=2), "x")


def test_the_command_adds_controls_and_spillover(command, tmp_path):
    (tmp_path / "text.txt").write_text("NA owls\nnull\n")
    arguments = ["--language", "en", "--spillover", "word_length", "-o", tmp_path / "out.csv"]
    assert command("controls", tmp_path / "text.txt", *arguments)[0] is None
    table = readlab.read_table(tmp_path / "out.csv")
    assert table["word"].tolist() == ["NA", "owls", "null"]
    assert table["word_length_prev1"].fillna(0).tolist() == [0, 2, 0]


def test_zucos_words_get_their_punctuation_back(corpora):
    words = read_corpus("zuco", corpora / "geco-zuco").words
    marks = [shown.removeprefix(word) for word, shown in words[["word", "punctuated"]].to_numpy()]
    assert set("".join(marks)) <= set("-–.,;:!?) ")
    ends = words.groupby("sentence_id")["punctuated"].last().str.contains(r"[.!?]\W*$")
    assert 0.8 < ends.mean() < 1


def test_a_column_of_the_words_own_is_kept_and_lagged_however_it_is_spelled():
    words = readlab.controls(as_words(["a b c"]).assign(**{"Word Length": [7, 8, 9]}))
    assert "word_length" not in words
    lagged = with_spillover(words, ["word_length_prev1"], "sentence")
    assert lagged["word_length_prev1"].tolist()[1:] == [7, 8]


def test_lagged_truth_values_can_choose_rows():
    words = readlab.spillover(as_words(["a b c"]).assign(noun=[True, False, True]), "noun")
    assert select(words, ["noun_prev1 == true"])[0]["word"].tolist() == ["b"]


def test_typography_does_not_change_a_frequency():
    texts = ["L'eau qu'il n'est d'ici. peut-être", "L’eau quʼil n’est d’i\u00adci. peut‑e\u0302tre"]
    for source in ({"language": "fr"}, {"counts_from": texts[:1]}):
        plain, typeset = (
            readlab.controls(texts, **source)["word_frequency"].to_numpy().reshape(2, 5)
        )
        assert typeset.tolist() == plain.tolist()
        assert plain.min() > 4


@pytest.mark.parametrize(
    ("text", "reference"), [("İyi iyi Işık ışık", "iyi ışık ışık"), ("It it İt it", "it It is")]
)
def test_capitals_are_counted_as_their_language_has_them(text, reference):
    found = readlab.controls([f"{text} zzz"], counts_from=[reference])["word_frequency"]
    assert found[0] == found[1] > found[4] < found[2] == found[3]
