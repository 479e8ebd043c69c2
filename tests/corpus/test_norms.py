import pandas as pd
import pytest

import readlab
from readlab.corpus.norms import norms
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError


@pytest.fixture
def passages(write):
    stimuli = "item,condition,text\n1,a,He ran. She sat.\n1,b,He hid.\n"
    return readlab.read_words(write("s.csv", stimuli))


def test_norms_by_word_ignore_case_outer_punctuation_and_typography(write):
    path = write("n.csv", "Word,aoa\nl'eau,1\ncafe\u0301,2\nNA,3\nna,3\nunused,4\n")
    found = norms(as_words(["“L’eau CAFÉ, NA other ."]), path)
    assert found["aoa"].fillna(0).tolist() == [1, 2, 3, 0, 0]


def test_case_can_be_made_to_count(write):
    path, words = write("n.csv", "word,aoa\nEssen,1\nessen,2\n"), as_words(["essen Essen."])
    with pytest.raises(ReadlabError, match=r"line 3 is about the same word as .*line 2"):
        norms(words, path)
    assert norms(words, path, ignore_case=False)["aoa"].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("item,condition,word_index,x\n1,a,3,7\n1,b,2,8\n9,a,1,9", [0, 0, 7, 0, 0, 8]),
        ("item,condition,word_index,word,x\n1,a,2,she,7\n1,b,1,hid,8", [0, 0, 7, 0, 0, 8]),
        ("text_id,word_index,x\n1-a,0,6\n1-a,2,7", [6, 0, 7, 0, 0, 0]),
        ("sentence_id,word_index,x\n1-a-s2,1,7", [0, 0, 7, 0, 0, 0]),
        ("item,condition,word,x\n1,b,he,7", [0, 0, 0, 0, 7, 0]),
        ("item,condition,x\n1,b,7", [0, 0, 0, 0, 7, 7]),
    ],
)
def test_norms_by_position(passages, write, content, values):
    assert norms(passages[::-1], write("n.csv", content))["x"].fillna(0).tolist() == values[::-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text_id,word_index,word,x\n1-a,1,He,1\n1-a,2,run,2", "line 3 has 'run', where .* 'ran.'"),
        ("text_id,word_index,x\n1-b,3,1", "line 2 is of word 3, which 1-b does not have"),
        ("text_id,word_index,x\n1-b,1,1\n1-b,1,2", "line 3 is about the same word"),
        ("text_id,word_index,x\n5,1,1", "none of its rows"),
        ("word,x\nzebra,1", "none of its rows"),
        ("word,text_position\nhe,1", "have a column 'text_position' already"),
    ],
)
def test_norms_that_do_not_fit_are_refused(passages, write, content, message):
    with pytest.raises(ReadlabError, match=message):
        norms(passages, write("n.csv", content))


def test_positions_that_may_count_from_0_without_the_first_word_are_not_guessed(write):
    path = write("n.csv", "sentence_id,word_index,x\n1,1,7\n1,2,8\n2,1,9\n")
    words = as_words(["He ran off.", "She sat."])
    with pytest.raises(ReadlabError, match="first_word: 0"):
        norms(words, path)
    assert norms(words, path, first_word=0)["x"].fillna(0).tolist() == [0, 7, 8, 0, 9]
    assert norms(words, path, first_word=1)["x"].fillna(0).tolist() == [7, 8, 0, 9, 0]


def test_norms_can_be_a_dataframe():
    table = pd.DataFrame({"Word": ["ran", "he"], "aoa": [3.5, 2]})
    assert norms(as_words(["He ran."]), table)["aoa"].tolist() == [2, 3.5]
