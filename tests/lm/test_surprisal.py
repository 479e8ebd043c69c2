"""Left-to-right surprisal against its definition, on networks that readlab has not touched."""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
import tokenizers
import torch
import transformers

import readlab
from readlab.errors import ReadlabError
from readlab.lm import batching, layers, prefixes
from readlab.lm.loading import load_language_model
from readlab.lm.vocabulary import Vocabulary
from tests.lm.conftest import NARROW

SENTENCES = ["the old librarian's café", "the old café a", "the", "a well-known old café"]
VALUES = ["lm_surprisal", "lm_entropy"]
DESIGNS = {
    "gpt2": {},
    "opt": {"ffn_dim": 24, "word_embed_proj_dim": 8, "init_std": 0.3},
    "bloom": {},
    "gpt_neox": {"intermediate_size": 24},
    "llama": NARROW,
    "mixtral": NARROW | {"num_local_experts": 3},
    "granite": NARROW | {"logits_scaling": 3.0},
    "gemma2": NARROW | {"final_logit_softcapping": 1.0, "attn_logit_softcapping": 0.1},
    "mamba": {},
}


@cache
def untouched(folder):
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    return network.requires_grad_(False), transformers.AutoTokenizer.from_pretrained(folder)


def plain_loop(folder, sentence, correct=True, start=(0,), context=lambda ids: ids):
    """Each word's surprisal and entropy in bits, with one run of the network for each token."""
    network, tokenizer = untouched(folder)
    names = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    wordpiece = "##e" in names
    white = "▁ĠĊĉčċČĜĝĞğ"  # as byte-level vocabularies show white space
    spaced = {
        i for i, t in enumerate(names) if (not t.startswith("##") if wordpiece else t[0] in white)
    }
    ends, opens = list(spaced | {2}), list(set(range(len(names))) - spaced | {2})

    def after(ids):
        if not (seen := [*start, *context(ids)]):
            return torch.full([len(names)], math.nan)
        return network(torch.tensor([seen]), use_cache=False).logits[0, -1].double().softmax(0)

    ids, rows, words = [], [], sentence.split()
    for count in range(1, len(words) + 1):
        longer = tokenizer.encode(" ".join(words[:count]), add_special_tokens=False)
        before = after(ids)
        p = math.prod(after(longer[:n])[longer[n]] for n in range(len(ids), len(longer)))
        if correct:
            p *= after(longer)[ends].sum()
            p /= before[ends if longer[len(ids)] in spaced else opens].sum()
        rows.append([-math.log2(p), float(-(before * before.log2()).sum())])
        ids = longer
    return np.array(rows)


def values(words, folder, **method):
    return readlab.surprisal(words, folder, **method)[VALUES].to_numpy()


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-4)


def table(*cells):
    return pd.DataFrame({"sentence_id": 1, "word_index": range(len(cells)), "word": cells})


def spelled(tokens, merges=()):
    """A byte-level tokenizer with just these tokens."""
    vocabulary = {token: index for index, token in enumerate(["[CLS]", "[PAD]", "[SEP]", *tokens])}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, list(merges)))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="[CLS]")


@pytest.fixture(scope="module")
def gpt2(causal):
    return causal()


@pytest.mark.parametrize("design", DESIGNS)
def test_each_design_equals_a_plain_loop(causal, design, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setattr(prefixes, "MOST_LOGITS", 3000)
    folder = causal(design=design, sizes=DESIGNS[design])
    assert_close(values(SENTENCES, folder), np.vstack([plain_loop(folder, s) for s in SENTENCES]))
    assert "shortcuts do not fit" not in caplog.text


@pytest.mark.parametrize("correct", [True, False], ids=["corrected", "plain sum"])
@pytest.mark.parametrize("kind", ["bpe", "unigram", "wordpiece"])
def test_each_tokenizer_equals_a_plain_loop_in_a_padded_vocabulary(causal, kind, correct):
    folder, sentence = causal(kind, spare=7), "café the old a"
    found = values(sentence, folder, boundary_correction=correct)
    assert_close(found, plain_loop(folder, sentence, correct))


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN")
def test_packed_weights_give_the_same(gpt2, monkeypatch):
    monkeypatch.setattr(layers, "packing_pays", lambda _: True)
    assert_close(values(SENTENCES, gpt2), np.vstack([plain_loop(gpt2, s) for s in SENTENCES]))


@pytest.mark.parametrize("context", ["", "a "], ids=["first word", "later word"])
def test_the_probabilities_of_all_next_words_sum_to_one(causal, context):
    folder = causal(spelled(["a", "b", "Ġ", "Ċ"]), sizes={"initializer_range": 0.1})
    network, _ = untouched(folder)
    words = ["".join(word) for n in range(1, 9) for word in itertools.product("ab", repeat=n)]
    scores = readlab.surprisal([context + word for word in words], folder)
    found = (2 ** -scores.groupby("sentence_id")["lm_surprisal"].last()).sum()

    def after(*ids):
        return network(torch.tensor([ids])).logits[0, -1].softmax(0).numpy()

    # What no row can spell: the end of the text, other white space, and words with special tokens.
    seen = [0, 3] if context else [0]
    first = after(*seen)
    if context:
        boundary, seen = first[[2, 5, 6]].sum(), [*seen, 5]
        rest = (first[[2, 6]].sum() + first[5] * after(*seen)[[0, 1, 2, 5, 6]].sum()) / boundary
    else:
        boundary = first[:5].sum()
        rest = first[:3].sum() / boundary
    ids = torch.tensor([[*seen, *word] for word in itertools.product([3, 4], repeat=8)])
    p = network(ids).logits.softmax(-1)
    steps = p[:, :-1].gather(2, ids[:, 1:, None])[..., 0]
    reached = steps[:, len(context.split()) :].cumprod(1)[:, -8:]
    strays = (reached * p[:, -8:, :2].sum(-1)).mean(0) @ 2.0 ** torch.arange(1, 9)
    too_long = (reached[:, -1] * p[:, -1, 3:5].sum(-1)).sum()
    assert found > 0.01
    assert found + rest + float(strays + too_long) / boundary == pytest.approx(1, abs=1e-5)


def test_byte_fallback_and_added_white_space_end_a_word(causal):
    pieces = ["[CLS]", "[PAD]", "[SEP]", "▁", "▁a", "a", "<0x0A>", "<0x41>", "<0xE0>"]
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({p: i for i, p in enumerate(pieces)}, []))
    backend.add_tokens(["  "])
    folder = causal(transformers.PreTrainedTokenizerFast(tokenizer_object=backend), spare=1)
    ends, opens = Vocabulary(load_language_model(folder)).boundaries(11)
    assert np.flatnonzero(ends).tolist() == [2, 3, 4, 6, 9]
    assert np.flatnonzero(opens).tolist() == [0, 1, 2, 5, 7, 8]


def test_a_tokenizer_of_whole_words_gets_no_correction(causal):
    words = {word: i for i, word in enumerate(["[CLS]", "[PAD]", "[SEP]", "a", "b", "c", "d"])}
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "[PAD]"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="[CLS]")
    folder = causal(tokenizer)
    assert_close(values("a c b", folder), plain_loop(folder, "a c b", correct=False))


@pytest.mark.parametrize("template", ["[CLS] $A", "[CLS] $A [SEP]", "$A [SEP]", "[CLS] [CLS] $A"])
def test_there_is_one_beginning_whatever_the_tokenizer_adds(causal, template):
    folder = causal(template=template)
    assert_close(values(SENTENCES[0], folder), plain_loop(folder, SENTENCES[0]))


def test_without_a_beginning_only_the_first_word_is_missing(causal, caplog):
    folder = causal(bos_token=None)
    found = values(["éa old café", "a"], folder)
    assert np.isnan(found).all(axis=1).tolist() == [True, False, False, True]
    assert_close(found[:3], plain_loop(folder, "éa old café", start=()))
    assert np.isnan(values(table("the old", "café"), folder)[0]).all()
    assert "no beginning-of-text token" in caplog.text


def test_a_region_has_its_words_sum_and_the_entropy_before_it(gpt2):
    words = plain_loop(gpt2, "the old café .")
    found = values(table(" the", "old\n café ."), gpt2)
    assert_close(found, [words[0], [words[1:, 0].sum(), words[1, 1]]])


def test_a_space_before_punctuation_can_be_kept(gpt2):
    expected = plain_loop(gpt2, "the café !")
    assert_close(values(table("the", "café", "!"), gpt2, spacing="always"), expected)
    assert_close(values("the café !", gpt2), expected)


def test_rows_that_share_a_token_split_it_by_the_chain_rule(causal):
    folder = causal(spelled(["a", ")", ".", ").", "))", "Ġ"], [(")", "."), (")", ")")]))
    p = untouched(folder)[0](torch.tensor([[0, 3, 6]])).logits[0].softmax(-1)
    bracket = p[1, [4, 6, 7]].sum()
    expected = [p[0, 3] / p[0, :8].sum(), bracket, p[1, 6] / bracket * p[2, [2, 8]].sum()]
    assert_close(values(table("a", ")", "."), folder)[:, 0], -np.log2(expected))


@pytest.mark.parametrize(("overlap", "step"), [(0, 5), (0.5, 2), (1, 1)])
@pytest.mark.parametrize("start", [(0,), ()], ids=["with a beginning", "without"])
def test_windows_score_each_token_once(causal, overlap, step, start):
    folder, text = causal(bos_token="[CLS]" if start else None), " ".join(SENTENCES)

    def first_window_that_reaches(ids):
        return ids[max(0, math.ceil((len(ids) - 5) / step)) * step :]

    expected = plain_loop(folder, text, start=start, context=first_window_that_reaches)
    assert_close(values(text, folder, window=5 + len(start), overlap=overlap), expected)


def test_past_the_models_window_no_value_depends_on_later_text(gpt2):
    words = " ".join(SENTENCES * 10).split()
    found = values(" ".join(words), gpt2)
    assert np.isfinite(found).all()
    assert_close(values(" ".join(words[:81]), gpt2), found[:81])


def test_a_text_is_the_sentences_of_one_text_id_or_the_whole_table(gpt2):
    words = readlab.surprisal(SENTENCES, gpt2).drop(columns=VALUES)
    assert_close(values(words, gpt2, context="text"), plain_loop(gpt2, " ".join(SENTENCES)))
    words["Text_ID"] = words["sentence_id"] % 2
    by_sentence = readlab.surprisal(words, gpt2, context="sentence")
    assert_close(by_sentence[VALUES], np.vstack([plain_loop(gpt2, s) for s in SENTENCES]))
    scores = readlab.surprisal(words, gpt2)
    assert [each.attrs["context"] for each in (by_sentence, scores)] == ["sentence", "text"]
    assert list(scores) == [*words, *VALUES]
    for text, sentences in [(1, SENTENCES[::2]), (0, SENTENCES[1::2])]:
        found = scores.loc[scores["Text_ID"] == text, VALUES]
        assert_close(found, plain_loop(gpt2, " ".join(sentences)))


def test_values_depend_on_neither_batches_nor_order_nor_neighbours(each_tiny, monkeypatch):
    together = readlab.surprisal([*SENTENCES, SENTENCES[1]], each_tiny)
    monkeypatch.setattr(batching, "MEMORY_BYTES", 1)
    monkeypatch.setattr(batching, "CPU_TOKENS", 1)
    some = together[together["sentence_id"] > 1].sample(frac=1, random_state=0)
    with torch.inference_mode():
        again = readlab.surprisal(some.drop(columns=VALUES), each_tiny)
    pd.testing.assert_frame_equal(again, some, rtol=1e-4)


def test_bfloat16_stays_near_float32(gpt2):
    rough = values(SENTENCES, gpt2, precision="bfloat16")
    assert 0 < np.abs(rough / values(SENTENCES, gpt2) - 1).max() < 0.05


@pytest.mark.parametrize(
    ("columns", "method", "message"),
    [
        ({}, {"window": 65}, "at most 64 tokens"),
        ({}, {"unit": "bans"}, "unit: .*bits"),
        ({"lm_entropy": 1}, {}, "already have a column 'lm_entropy'"),
        ({"text_id": [1, None]}, {"context": "text"}, "Row 2 .* has no text_id"),
        ({"text_id": [1, 2]}, {"context": "text"}, "Row 2 .* is in another text"),
    ],
)
def test_bad_input_is_refused_with_the_cause(gpt2, columns, method, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.surprisal(table("the", "old").assign(**columns), gpt2, **method)


@pytest.mark.parametrize("score", [readlab.surprisal, readlab.importance])
def test_a_model_that_sees_later_tokens_is_not_taken_for_left_to_right(causal, score):
    folder = causal(design="gemma3_text", sizes=NARROW | {"use_bidirectional_attention": True})
    with pytest.raises(ReadlabError, match="neither a masked nor a left-to-right"):
        score("the old", folder)


def test_the_command_keeps_the_tables_order_and_columns(gpt2, tmp_path, command):
    source, out = tmp_path / "words.csv", tmp_path / "out.tsv"
    source.write_text("sentence_id;word_index;word;note\n7;2;old;x\n7;1;the;y\n8;1;a;я\n", "cp1251")
    options = [
        "--no-boundary-correction",
        "--unit",
        "nats",
        "--context",
        "text",
        "--encoding=cp1251",
    ]
    message, _ = command("surprisal", source, "--model", gpt2, *options, "-o", out)
    scores = readlab.read_table(out)
    assert message is None
    assert scores["note"].tolist() == ["x", "y", "я"]
    assert_close(scores[VALUES], plain_loop(gpt2, "the old a", False)[[1, 0, 2]] * math.log(2))
    assert "among the inputs" in command("surprisal", source, "--model", gpt2, "-o", source)[0]


def test_gpt2_gives_the_plain_sums_of_minicons():
    """The values are minicons 0.3.39's token scores with bos_token=True, summed by word."""
    scores = readlab.surprisal(
        "The old librarian underestimated Zbigniew's café, sadly.",
        "openai-community/gpt2",
        boundary_correction=False,
    )
    expected = [4.7293, 11.1033, 15.6882, 17.6794, 35.2544, 24.8995, 14.3836]
    assert scores["lm_surprisal"].tolist() == pytest.approx(expected, abs=1e-3)
    assert len(scores.attrs["revision"]) == 40
    assert scores.attrs["looks_ahead"] is False
