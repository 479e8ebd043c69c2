import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readlab.corpus.leakage import SentenceIndex, find_leaks, similarity
from readlab.corpus.treebank import read_treebank
from readlab.errors import ReadlabError
from tests.parser.toy import rows

DOCUMENTS = {
    "news_1": ["The minister did n't visit 12 old towns .", "Rain fell all night on the hills ."],
    "news_2": [
        "Our neighbour bought a red bicycle for her son last week .",
        "When the storm had passed , the crew mended the torn sail and went home to sleep .",
        "Thank you .",
    ],
}


@pytest.fixture
def treebank(tmp_path):
    for name, sentences in DOCUMENTS.items():
        flat = (" / ".join(f"{word} X 0" for word in text.split()) for text in sentences)
        (tmp_path / f"{name}.dat").write_text("".join(map(rows, flat)))
    return read_treebank(tmp_path)


@pytest.mark.parametrize(
    ("stimulus", "found"),
    [
        ("the minister didn’t visit १२ old towns", [("news_1-1", "equal")]),
        ("Thank you!", [("news_2-3", "equal")]),
        ("Our neighbour bought a blue bicycle for her niece last week.", [("news_2-1", "near")]),
        ("The crew mended the torn sail and went home.", [("news_2-2", "near")]),
        ("I thank you for the bicycle that your son sold me.", []),
        ("?", []),
    ],
    ids=["respelled", "short", "edited", "excerpt", "a common phrase", "no letters"],
)
def test_equal_and_nearly_equal_sentences_are_found(treebank, stimulus, found):
    leaks = find_leaks(treebank, ["Something else entirely.", stimulus])
    assert list(zip(leaks["sentence_id"], leaks["reason"], strict=True)) == found
    assert leaks["stimulus"].tolist() == [2] * len(found)


def test_named_documents_are_left_out_whole(treebank, tmp_path):
    leaks = find_leaks(treebank, ["Rain fell all night on the hills."], documents=["*_1"])
    assert leaks["reason"].tolist() == ["document", "document"]
    assert leaks["similarity"].tolist() == pytest.approx([math.nan, 1], nan_ok=True)
    assert len(treebank.without(leaks["sentence_id"])) == 3
    leaks.to_parquet(tmp_path / "leaks.parquet")


def test_documents_can_be_left_out_without_stimuli(treebank):
    assert find_leaks(treebank, None, ["*_1"])["sentence_id"].tolist() == ["news_1-1", "news_1-2"]
    assert find_leaks(treebank, None).empty


def test_a_pattern_that_matches_no_document_is_an_error(treebank):
    with pytest.raises(ReadlabError, match=r"matches 'news_3\*'"):
        find_leaks(treebank, ["Hello."], documents=["news_1", "news_3*"])


SENTENCE = st.lists(st.sampled_from("abcde"), min_size=1, max_size=12)


@given(st.lists(SENTENCE, min_size=1, max_size=6), SENTENCE, st.sampled_from([0.4, 0.75, 0.9]))
def test_the_index_finds_what_comparing_every_pair_finds(sentences, query, threshold):
    best = max(similarity(sentence, query) for sentence in sentences)
    _, score = SentenceIndex(sentences).nearest(query, threshold)
    assert score == pytest.approx(best if best >= threshold else math.nan, nan_ok=True)
