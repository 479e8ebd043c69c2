import numpy as np
import pandas as pd
import pytest
import torch
import transformers

import readlab

VALUES = ["lm_surprisal", "lm_entropy"]
SENTENCE = "the old librarian's well-known café a"


def plain_loop(folder, sentence, room=62):
    """Each word's pseudo-surprisal and entropy in bits, a token at a time."""
    network = transformers.AutoModelForMaskedLM.from_pretrained(folder).requires_grad_(False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    words, rows, start = sentence.split(), [], 0
    ids = tokenizer.encode(sentence, add_special_tokens=False)
    for count in range(1, len(words) + 1):
        end = len(tokenizer.encode(" ".join(words[:count]), add_special_tokens=False))
        surprisals, entropies = [], []
        for target in range(start, end):
            masked = ids[:target] + [tokenizer.mask_token_id] * (end - target) + ids[end:]
            lefts = range(max(1, len(ids) - room + 1))
            left = min(lefts, key=lambda left, target=target: abs(left + room // 2 - target))
            logits = network(torch.tensor([[0, *masked[left : left + room], 2]])).logits
            p = logits[0, 1 + target - left].double().softmax(0)
            surprisals.append(-p[ids[target]].log2())
            entropies.append(-(p * p.log2()).sum())
        rows.append([sum(surprisals), entropies[0]])
        start = end
    return np.array(rows)


@pytest.mark.parametrize("window", [None, 9])
@pytest.mark.parametrize("name", ["bert", "distilbert", "albert", "roberta"])
def test_pseudo_surprisal_equals_a_plain_loop(tiny, name, window):
    scores = readlab.surprisal(SENTENCE, tiny[name], window=window)
    expected = plain_loop(tiny[name], SENTENCE, (window or 64) - 2)
    np.testing.assert_allclose(scores[VALUES], expected, rtol=1e-4)
    assert scores.attrs["looks_ahead"] is True


def test_a_text_past_the_models_window_is_scored(tiny):
    scores = readlab.surprisal(["the old café a"] * 17, tiny["roberta"], context="text")
    expected = plain_loop(tiny["roberta"], " ".join(["the old café a"] * 17), room=60)
    np.testing.assert_allclose(scores[VALUES], expected, rtol=1e-4)


def test_a_region_is_masked_a_word_at_a_time(tiny):
    words = pd.DataFrame({"sentence_id": 1, "word_index": [1, 2], "word": ["the old", "café"]})
    the, old, café = plain_loop(tiny["bert"], "the old café")[:, 0]
    found = readlab.surprisal(words, tiny["bert"])["lm_surprisal"]
    assert found.tolist() == pytest.approx([the + old, café], rel=1e-4)


def test_a_word_that_the_tokenizer_erases_has_no_value_and_shifts_no_other(tiny):
    scores = readlab.surprisal(["the \u200b old", "the old", "\u200b"], tiny["bert"])[VALUES]
    assert np.flatnonzero(scores.isna().all(axis=1)).tolist() == [1, 5]
    np.testing.assert_allclose(scores.iloc[[0, 2]], scores.iloc[[3, 4]], rtol=1e-5)
    assert readlab.surprisal("\u200b", tiny["bert"])[VALUES].isna().all(axis=None)
