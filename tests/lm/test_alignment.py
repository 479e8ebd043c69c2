import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import readlab
from readlab.errors import ReadlabError
from readlab.lm.alignment import encode
from readlab.lm.loading import load_language_model

HARD_WORDS = ["librarian's", "well-known", "café", "[a]", "😀", "Ω", "लड़की", "a old", "."]


@pytest.mark.parametrize("name", ["bert", "albert", "roberta"])
def test_a_word_gets_the_tokens_that_it_has_on_its_own(tiny, name):
    model = load_language_model(tiny[name])
    plain = ["the"] * 60

    def alone(word):
        text = word if name == "albert" else f" {word}"
        return model.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    @given(st.lists(st.sampled_from(HARD_WORDS), min_size=1, max_size=5))
    def check(words):
        encoded, _ = encode(model, [["the", *words], plain])
        found = [encoded.ids[encoded.word_of_token == n + 1].tolist() for n in range(len(words))]
        assert found == [alone(unicodedata.normalize("NFC", word)) for word in words]

    check()


@pytest.mark.parametrize("name", ["bert", "albert", "roberta"])
def test_the_text_mask_is_not_the_mask_token(tiny, name):
    model = load_language_model(tiny[name])
    (encoded,) = encode(model, [["a", "[MASK]"]])
    assert model.tokenizer.mask_token_id not in encoded.ids


def test_a_left_to_right_model_starts_with_one_token_of_no_word(tiny):
    (encoded,) = encode(load_language_model(tiny["gpt2"]), [["the", "old"]])
    assert encoded.word_of_token.tolist() == [-1, 0, 1]


def test_composed_and_decomposed_accents_score_alike(each_tiny):
    scores = readlab.importance(["the café a", "the cafe\u0301 a"], each_tiny)["saliency"].tolist()
    assert scores[:3] == scores[3:]


def test_a_word_that_the_tokenizer_erases_has_no_score_and_shifts_no_other(tiny):
    scores = readlab.importance(["the \u200b old", "the old", "\u200b"], tiny["bert"])["saliency"]
    assert np.flatnonzero(scores.isna()).tolist() == [1, 5]
    assert scores[[0, 2]].tolist() == pytest.approx(scores[[3, 4]].tolist())


@pytest.mark.parametrize(
    ("text", "message"),
    [("Привет мир the", "2 of its 3 words have unknown"), ("दिल्ली की लड़की", "strips the vowel")],
)
def test_a_model_that_cannot_read_the_script_is_refused(tiny, text, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.importance(text, tiny["bert"])
