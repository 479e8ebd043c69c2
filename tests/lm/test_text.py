"""A model reads exactly what the reader saw, however the text is cut into rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import readlab
from readlab.errors import ReadlabError
from tests.lm.test_surprisal import VALUES, assert_close, plain_loop, spelled, table

TEXT = "the (old) librarian's well-known café, a लड़की।"


@pytest.fixture(scope="module")
def gpt2(causal):
    return causal()


def cut(text, places):
    """The text's word table, with a new row at each of the characters in `places`."""
    starts = sorted({0, *(place + (text[place] == " ") for place in places)})
    pieces = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    spaces = [piece.endswith(" ") for piece in pieces[:-1]]
    return table(*map(str.strip, pieces)).assign(space_after=[*spaces, True])


CUTS = st.sets(st.integers(1, len(TEXT) - 1), min_size=3)


@pytest.mark.parametrize("correct", [True, False], ids=["corrected", "plain sum"])
@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_by_the_chain_rule_any_cut_into_rows_has_the_same_total(causal, kind, correct):
    folder = causal(kind)
    whole = plain_loop(folder, TEXT, correct)[:, 0].sum()

    @settings(max_examples=10)
    @given(CUTS)
    def check(places):
        scores = readlab.surprisal(cut(TEXT, places), folder, boundary_correction=correct)
        assert_close(scores["lm_surprisal"].sum(), whole)

    check()


def test_any_cut_into_rows_has_the_same_total_importance(tiny):
    columns = ["saliency", "attention"]
    whole = readlab.importance(TEXT, tiny["roberta"])[columns].sum()

    @settings(max_examples=5)
    @given(CUTS)
    def check(places):
        scores = readlab.importance(cut(TEXT, places), tiny["roberta"])[columns]
        assert (scores > 0).all(axis=None)
        assert_close(scores.sum(), whole)

    check()


def test_rows_that_share_a_token_divide_its_importance_by_their_characters(causal):
    merges = [("a", "b"), ("Ġ", "ab"), ("Ġab", "c")]
    folder = causal(spelled(["a", "b", "c", "Ġ", "ab", "Ġab", "Ġabc"], merges))
    first, shared, last = readlab.importance("a abc b", folder)["attention"]
    found = readlab.importance(cut("a abc b", [2, 4, 6]), folder)["attention"]
    assert found.tolist() == pytest.approx([first, shared * 2 / 3, shared / 3, last])


@pytest.mark.parametrize(
    ("rows", "whole"),
    [
        ("太郎が CDを 買った。", "太郎がCDを 買った。"),
        ("A well- known goat slept.", "A well-known goat slept."),
        ("Il voit l' eau.", "Il voit l'eau."),
        ("他 说 “你好” 就 走了。", "他说“你好”就 走了。"),
        ("the ( old ) café , a लड़की ।", "the (old) café, a लड़की।"),
    ],
)
def test_rows_that_print_joins_need_no_column_to_say_so(gpt2, rows, whole):
    for score, column in [(readlab.surprisal, "lm_surprisal"), (readlab.importance, "saliency")]:
        assert_close(*(score(table(*text.split()), gpt2)[column].sum() for text in (rows, whole)))


def test_lingers_bar_means_no_space(gpt2, tmp_path):
    (tmp_path / "items").write_text("# pets 1 a\nThe goat|s slept.\n")
    found = readlab.surprisal(readlab.read_words(tmp_path / "items"), gpt2)["lm_surprisal"]
    assert_close(
        np.add.reduceat(found.values, [0, 1, 3]), plain_loop(gpt2, "The goats slept.")[:, 0]
    )


@pytest.mark.parametrize("score", [readlab.surprisal, readlab.importance])
def test_a_sentence_with_a_missing_word_is_refused(gpt2, score):
    words = table("Owls", "rarely", "their", "keys.").assign(word_index=[1, 2, 4, 5])
    with pytest.raises(ReadlabError, match="word 3, has no row"):
        score(words, gpt2)


def test_the_command_reads_each_text_whole_and_apart(gpt2, tmp_path, command):
    story = "The otter ran. It hid."
    rows = [(word, zone, item) for item in (1, 2) for zone, word in enumerate(story.split(), 1)]
    source, out = tmp_path / "words.tsv", tmp_path / "out.csv"
    pd.DataFrame(rows, columns=["word", "zone", "item"]).to_csv(source, sep="\t", index=False)
    message, _ = command("surprisal", source, "--model", gpt2, "--column=text_id=item", "-o", out)
    assert message is None
    assert_close(readlab.read_table(out)[VALUES], np.vstack([plain_loop(gpt2, story)] * 2))
