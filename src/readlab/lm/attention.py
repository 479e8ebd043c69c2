"""Attention as importance, as Hollenstein and Beinborn (2021) computed it."""

import numpy as np
import torch

from readlab.lm.alignment import Encoded
from readlab.lm.batching import BATCH_TOKENS, equal_length_batches
from readlab.lm.loading import MaskedModel


@torch.no_grad()
def token_attention(
    model: MaskedModel, sentences: list[Encoded], batch_tokens: int = BATCH_TOKENS
) -> list[np.ndarray]:
    """The last layer's attention to each token, averaged over the heads and summed over the
    text's own tokens, then a softmax over all positions, special tokens included."""
    scores = {}
    for batch in equal_length_batches(np.array([len(s.ids) for s in sentences]), batch_tokens):
        ids = torch.from_numpy(np.stack([sentences[index].ids for index in batch]))
        last_layer = model.network.base_model(ids, output_attentions=True).attentions[-1]
        for index, weights in zip(batch, last_layer.double().mean(1), strict=True):
            scores[index] = weights[sentences[index].own].sum(0).softmax(0).numpy()
    return [scores[index] for index in range(len(sentences))]
