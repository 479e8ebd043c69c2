import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readlab.corpus.treebank import read_treebank
from readlab.corpus.treebank.spelling import normal_form
from readlab.parser.annotation import annotate, annotate_treebank
from readlab.parser.model.tokeniser import Tokeniser
from readlab.parser.training.tokeniser import train_tokeniser
from tests.parser.toy import rows

ENGLISH = Tokeniser({"Dr.": ["Dr."], "cannot": ["can", "not"]}, ["n't", "'s"], ["-"])


@pytest.mark.parametrize(
    ("word", "tokens"),
    [
        ('("Dr.",', '( " Dr. " ,'),
        ("Ann’s...", "Ann 's ..."),
        ("SHAN'T", "SHA N'T"),
        ("cannot!", "can not !"),
        ("well-made", "well - made"),
        ("23,000.5.", "23,000.5 ."),
        ("a-b@example.org", "a-b@example.org"),
        ("--", "--"),
        ("थी,", "थी ,"),
    ],
)
def test_a_word_is_split_by_its_own_spelling(word, tokens):
    assert ENGLISH.split(word) == normal_form(tokens).split()


@given(st.text("ab1.,-'(sक़ी", min_size=1, max_size=10))
def test_splitting_loses_and_adds_nothing(word):
    assert all(ENGLISH.split(word)) and "".join(ENGLISH.split(word)) == normal_form(word)


def test_the_tokeniser_follows_its_treebank(tmp_path):
    (tmp_path / "a.dat").write_text(rows("डॉ. N 0 / x N 1 / - S 1 / y N 1 / and/or C 1"))
    tokeniser = train_tokeniser(read_treebank(tmp_path))
    splits = [tokeniser.split(word) for word in ("डॉ.", "है.", "p-q", "p/q")]
    assert splits == [["डॉ."], ["है", "."], ["p", "-", "q"], ["p/q"]]


def test_a_treebanks_slips_do_not_become_rules(tmp_path):
    sentences = ["थी, V 0", "हुए... V 0", "no. N 0 / no D 1 / . P 1"] * 2
    sentences += ["no D 0 / . P 1", "fine. A 0 / fine A 1"]
    text = "".join(map(rows, sentences))
    for word, count, feats in [("drivers", 1, "_"), ("lets", 4, "Typo=Yes"), ("cannots", 3, "_")]:
        tokens = rows(f"{word[:-1]} N 0 / s P 1 {feats}")
        text += (f"1-2\t{word}" + "\t_" * 8 + "\n" + tokens) * count
    (tmp_path / "a.conllu").write_text(text, encoding="utf-8")
    tokeniser = train_tokeniser(read_treebank(tmp_path))
    assert tokeniser.known == {"cannots": ["cannot", "s"], "Cannots": ["Cannot", "s"]}
    assert tokeniser.split_region("पढ़ी थी,") == [[normal_form("पढ़ी")], ["थी", ","]]


def test_the_tagger_supplies_tags_lemmas_and_chunks_for_unknown_words_too(trained):
    tokens = annotate(trained("paper", False, "chunked.dat"), ["the gnus saw a saw ."])
    assert tokens["pos"].tolist() == ["DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"]
    assert tokens["lemma"].tolist() == ["the", "gnu", "see", "a", "saw", "."]
    assert tokens["feats.chunkId"].tolist() == ["NP", "NP", "VP", "NP2", "NP2", "BLK"]


@pytest.fixture
def source(tmp_path):
    """Its annotation is not what the tagger would give: `old` is a noun, in a chunk alone."""
    tree = (
        "a DET 2 chunkId-NP / key NOUN 3 chunkId-NP / saw VERB 0 chunkId-VP / "
        "old NOUN 3 chunkId-NP2|cat-odd / १२ ADJ 6 chunkId-NP3 / cats NOUN 3 chunkId-NP3"
    )
    (tmp_path / "source.dat").write_text(rows(tree), encoding="utf-8")
    return read_treebank(tmp_path / "source.dat")


def test_annotation_carries_over_where_words_align(trained, source, tmp_path):
    sentences = ["a key saw old 12 cats", "the red key saw 12 cats", "a girl found the park"]
    tokens = annotate(trained("paper", False, "chunked.dat"), sentences, source)
    whole, edited, unrelated = (own for _, own in tokens.groupby("sentence_id"))
    assert whole["carried"].all() and whole["gold_head"].tolist() == [2, 3, 0, 3, 6, 3]
    assert whole[["pos", "feats.cat"]].iloc[3].tolist() == ["NOUN", "odd"]
    assert whole["feats.chunkId"].tolist() == ["NP", "NP", "VP", "NP2", "NP3", "NP3"]
    assert edited["carried"].tolist() == [False, False, True, True, True, True]
    assert edited["feats.chunkId"].tolist() == ["NP", "NP", "NP", "VP", "NP2", "NP2"]
    assert edited["gold_head"].isna().all() and not unrelated["carried"].any()
    tokens.to_parquet(tmp_path / "tokens.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "tokens.parquet"), tokens)


def test_an_incremental_model_takes_the_tree_but_no_annotation(trained, source):
    model, sentences = trained("incremental"), ["a key saw old 12 cats"]
    tokens = annotate(model, sentences, source)
    assert tokens.pop("gold_head").tolist() == [2, 3, 0, 3, 6, 3]
    pd.testing.assert_frame_equal(tokens, annotate(model, sentences))
    assert not annotate_treebank(model, source)["carried"].any()


def test_annotation_in_another_scheme_is_not_fed_to_the_parser(trained, tmp_path, caplog):
    (tmp_path / "penn.dat").write_text(rows("the DT 2 / dog NN 0"))
    tokens = annotate_treebank(trained("paper"), read_treebank(tmp_path))
    assert tokens["pos"].tolist() == ["DET", "NOUN"] and "not annotated as" in caplog.text
