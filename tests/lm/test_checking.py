"""Shortcuts that disagree with the untouched network are never used."""

import numpy as np
import pytest
import torch

import readlab
from readlab.errors import ReadlabError
from readlab.lm import layers
from readlab.lm.loading import load_language_model
from readlab.lm.saliency import Saliency
from readlab.lm.settings import Method, SurprisalMethod
from readlab.lm.surprisal import Surprisal
from tests.lm.conftest import NARROW

SENTENCES = ["the old librarian's café", "the old café a", "the"]
SCORES = [readlab.surprisal, readlab.importance]
PRODUCT = layers.Linear.product


def too_large(layer, inputs):
    return PRODUCT(layer, inputs) * 1.05


def failing(layer, inputs):
    raise RuntimeError("this design does not fit")


@pytest.mark.parametrize("fault", [too_large, failing])
@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("name", ["bert", "gpt2"])
def test_a_faulty_shortcut_changes_no_value(tiny, name, score, fault, monkeypatch, caplog):
    caplog.set_level("INFO")
    expected = score(SENTENCES, tiny[name]).iloc[:, -2:]
    assert "shortcuts do not fit" not in caplog.text
    monkeypatch.setattr(layers.Linear, "product", fault)
    np.testing.assert_allclose(score(SENTENCES, tiny[name]).iloc[:, -2:], expected, rtol=1e-4)
    assert "shortcuts do not fit" in caplog.text


@pytest.mark.parametrize("name", ["bert", "gpt2"])
def test_the_shortcuts_leave_the_network_untouched_and_share_its_weights(tiny, name):
    model = load_language_model(tiny[name])
    before = list(model.network.modules())
    Surprisal(model, SurprisalMethod())
    copy = Saliency(model, Method())._logits._network
    assert list(model.network.modules()) == before
    assert copy.get_input_embeddings().weight is model.network.get_input_embeddings().weight


def test_a_network_that_gives_no_numbers_is_refused(tiny):
    model = load_language_model(tiny["bert"])
    model.network.get_input_embeddings().weight.fill_(torch.nan)
    with pytest.raises(ReadlabError, match=r"cannot compute saliency.*not numbers"):
        Saliency(model, Method())


@pytest.mark.parametrize("score", SCORES)
def test_bfloat16_is_refused_where_rounding_throws_a_model_off(causal, score):
    folder = causal(
        design="gpt_neox",
        sizes=NARROW | {"initializer_range": 1.0, "num_hidden_layers": 16, "hidden_size": 64},
    )
    with pytest.raises(ReadlabError, match="Use the precision float32"):
        score(SENTENCES, folder, precision="bfloat16")
