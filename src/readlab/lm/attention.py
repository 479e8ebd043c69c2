"""Attention as importance, as Hollenstein and Beinborn (2021) computed it."""

import logging

import numpy as np
import torch

from readlab.errors import ReadlabError
from readlab.lm.alignment import Encoded
from readlab.lm.batching import equal_length_batches
from readlab.lm.loading import LanguageModel

log = logging.getLogger(__name__)


@torch.no_grad()
def token_attention(model: LanguageModel, sentences: list[Encoded], layer: int) -> list[np.ndarray]:
    """The attention that each token gets in one layer, or missing values if the model has none.

    The weights are averaged over the heads and summed over the text's own tokens. A softmax over
    all positions follows, special tokens included.
    """
    network = model.network
    scores = [np.full(len(sentence.ids), np.nan) for sentence in sentences]
    for batch in equal_length_batches(network, np.array([len(each) for each in scores])):
        ids = torch.from_numpy(np.stack([sentences[index].ids for index in batch]))
        if not ids.numel():
            continue
        weights = _weights(model, ids.to(network.device), layer)
        if weights is None:
            log.warning("%s has no attention between tokens, so `attention` is empty.", model.name)
            return [np.full_like(each, np.nan) for each in scores]
        for index, matrix in zip(batch, weights.double().mean(1).cpu(), strict=True):
            scores[index] = matrix[sentences[index].own].sum(0).softmax(0).numpy()
    return scores


def _weights(model: LanguageModel, ids: torch.Tensor, layer: int) -> torch.Tensor | None:
    """A layer's weights (batch, head, from, to). Only layers that have attention are counted."""
    output = model.network.base_model(ids, output_attentions=True)
    # Mamba gives no `attentions`, and what RWKV gives under that name are hidden states.
    layers = [x for x in getattr(output, "attentions", None) or [] if getattr(x, "ndim", 0) == 4]
    if not layers:
        return None
    if not 1 <= abs(layer) <= len(layers):
        raise ReadlabError(
            f"{model.name} has the attention layers 1 to {len(layers)}, and no layer {layer}."
        )
    weights = layers[layer - 1 if layer > 0 else layer]
    # Longformer's columns are offsets within a window, not tokens.
    return weights if weights.shape[2:] == (ids.shape[1],) * 2 else None
