"""Attention as importance, as Hollenstein and Beinborn (2021) computed it."""

import numpy as np
import torch

from readlab.errors import ReadlabError
from readlab.lm.alignment import Encoded
from readlab.lm.batching import equal_length_batches
from readlab.lm.loading import LanguageModel


@torch.no_grad()
def token_attention(model: LanguageModel, sentences: list[Encoded], layer: int) -> list[np.ndarray]:
    """One layer's attention to each token, averaged over the heads and summed over the text's own
    tokens, then a softmax over all positions, special tokens included."""
    network = model.network
    layers = network.config.num_hidden_layers
    if not 1 <= abs(layer) <= layers:
        raise ReadlabError(f"{model.name} has the layers 1 to {layers}, and no layer {layer}.")
    scores = {}
    for batch in equal_length_batches(network, np.array([len(each.ids) for each in sentences])):
        ids = torch.from_numpy(np.stack([sentences[index].ids for index in batch]))
        attentions = network.base_model(ids.to(network.device), output_attentions=True).attentions
        by_sentence = attentions[layer - 1 if layer > 0 else layer].double().mean(1).cpu()
        for index, weights in zip(batch, by_sentence, strict=True):
            scores[index] = weights[sentences[index].own].sum(0).softmax(0).numpy()
    return [scores[index] for index in range(len(sentences))]
