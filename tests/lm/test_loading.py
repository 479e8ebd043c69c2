import gc
import json
import shutil
import weakref
from unittest import mock

import numpy as np
import pytest
import sentencepiece
import torch
import transformers

import readlab
from readlab.errors import ReadlabError
from readlab.lm import loading
from readlab.lm.alignment import encode
from tests.lm.conftest import NARROW, SIZES, TEXT
from tests.lm.test_surprisal import assert_close, plain_loop, values


@pytest.mark.parametrize("score", [readlab.surprisal, readlab.importance])
@pytest.mark.parametrize("name", ["bert", "gpt2"])
def test_no_weights_stay_in_memory_after_a_call(tiny, name, score, monkeypatch):
    references, window = [], loading.LanguageModel.window.fget

    def note_the_weights(model):
        references.extend(map(weakref.ref, [model.network, *model.network.parameters()]))
        return window(model)

    monkeypatch.setattr(loading.LanguageModel, "window", property(note_the_weights))
    # They must be freed at once, and not whenever Python next looks for circles.
    gc.disable()
    try:
        score("the old café", tiny[name])
        assert references
        assert not any(reference() is not None for reference in references)
    finally:
        gc.enable()


@pytest.mark.parametrize("added", [False, True], ids=["named", "added by the tokenizer"])
def test_a_start_token_outside_the_vocabulary_counts_as_none(causal, added):
    without = causal(bos_token=None)
    folder = causal()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_special_tokens({"bos_token": "<|start|>"})
    tokenizer.add_bos_token = added
    tokenizer.save_pretrained(folder)
    found = values("the old café", folder)
    assert np.isnan(found[0]).all()
    assert_close(found, plain_loop(without, "the old café", start=()))
    assert readlab.importance("the old café", folder)["saliency"].notna().all()


def test_a_word_whose_token_has_no_embedding_is_refused(causal):
    folder = causal()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["goat"])
    tokenizer.save_pretrained(folder)
    with pytest.raises(ReadlabError, match=r"no embedding for .* 'goat'"):
        readlab.surprisal("the goat", folder)


@pytest.mark.parametrize(
    ("design", "kind", "file", "algorithm"),
    [
        ("llama", "LlamaTokenizer", "tokenizer.model", "bpe"),
        ("llama", "LlamaTokenizer", "tokenizer.model", "unigram"),
        ("gpt2", "T5Tokenizer", "spiece.model", "unigram"),
        ("gpt2", "GPTSw3Tokenizer", "spiece.model", "bpe"),
    ],
)
def test_a_tokenizer_with_only_a_sentencepiece_file_gives_its_pieces(
    tmp_path, design, kind, file, algorithm
):
    with (tmp_path / file).open("wb") as written:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([TEXT, "other older librarians underestimate the unknown"] * 9),
            model_writer=written,
            model_type=algorithm,
            vocab_size=70,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": kind}))
    config = transformers.AutoConfig.for_model(design, vocab_size=200, **SIZES, **NARROW)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    words = ["the", "old", "librarian", "underestimated", "café"]
    (encoded,) = encode(loading.load_language_model(tmp_path), [words])
    found = [encoded.ids[encoded.word_of_token == n].tolist() for n in range(len(words))]
    assert found == sentencepiece.SentencePieceProcessor(str(tmp_path / file)).encode(words)
    assert np.isfinite(values(" ".join(words), tmp_path)[1:]).all()


@pytest.mark.parametrize("name", ["bert", "gpt2"])
def test_a_model_saved_without_its_tokenizer_is_refused(tiny, tmp_path, name):
    folder = shutil.copytree(tiny[name], tmp_path / name, ignore=shutil.ignore_patterns("token*"))
    with pytest.raises(ReadlabError, match="tokenizer has no vocabulary"):
        readlab.surprisal("the old", folder)


def test_loading_bin_weights_never_asks_the_hub_to_convert_them(tiny, tmp_path, monkeypatch):
    """Every way to the hub is mocked: the model `someone/model` is served from a folder."""
    folder = shutil.copytree(tiny["gpt2"], tmp_path / "model")
    network = transformers.AutoModelForCausalLM.from_pretrained(folder)
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    internals, thread = transformers.modeling_utils, mock.Mock()
    resolve = internals._get_resolved_checkpoint_files

    def as_if_on_the_hub(**options):
        return resolve(**options | {"pretrained_model_name_or_path": "someone/model"})

    def served(_name, file, **_):
        return str(folder / file) if (folder / file).exists() else None

    monkeypatch.setattr(internals, "_get_resolved_checkpoint_files", as_if_on_the_hub)
    monkeypatch.setattr(internals, "cached_file", served)
    monkeypatch.setattr(internals, "has_file", served)
    monkeypatch.setattr(internals, "is_offline_mode", lambda: False)
    monkeypatch.setattr(internals, "auto_conversion", mock.Mock())
    monkeypatch.setattr(internals, "Thread", thread)
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "0")
    transformers.AutoModelForCausalLM.from_pretrained(folder)
    assert thread.call_count == 1
    assert_close(values("the old", folder), values("the old", tiny["gpt2"]))
    assert thread.call_count == 1
