"""Gradient saliency, as Hollenstein and Beinborn (2021) computed it."""

import sys
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from readlab.lm.alignment import Encoded
from readlab.lm.batching import BATCH_TOKENS, equal_length_batches
from readlab.lm.loading import MaskedModel


def token_saliency(
    model: MaskedModel, sentences: list[Encoded], batch_tokens: int = BATCH_TOKENS
) -> list[np.ndarray]:
    """For each token, how much it matters for predicting each of the sentence's tokens, summed.

    Each token is masked in turn. The norm of its logit's gradient for each one-hot input is
    divided by its maximum over the positions, special tokens included.
    """
    # With embeddings E and embedding gradient g, the one-hot gradient is E g, and its squared
    # norm g'(E'E)g needs nothing of the vocabulary's size.
    embeddings = model.network.get_input_embeddings().weight
    gram = sum(rows.double().T @ rows.double() for rows in embeddings.split(8192))
    source = np.repeat(np.arange(len(sentences)), [len(each.own) for each in sentences])
    masked = np.concatenate([each.own for each in sentences])
    lengths = np.array([len(each.ids) for each in sentences])[source]
    totals = [np.zeros(len(each.ids)) for each in sentences]
    with _progress(int(lengths.sum())) as progress:
        for batch in equal_length_batches(lengths, batch_tokens):
            ids = torch.from_numpy(np.stack([sentences[index].ids for index in source[batch]]))
            gradient = _embedding_gradient(model, ids, torch.from_numpy(masked[batch])).double()
            norms = (gradient @ gram * gradient).sum(-1).sqrt()
            shares = (norms / norms.amax(-1, keepdim=True)).numpy()
            for index, row in zip(source[batch], shares, strict=True):
                totals[index] += row
            progress.update(ids.numel())
    return totals


@torch.enable_grad()
def _embedding_gradient(
    model: MaskedModel, ids: torch.Tensor, masked: torch.Tensor
) -> torch.Tensor:
    """The gradient (batch, length, width) of the true token's logit at each row's `masked`."""
    rows = torch.arange(len(ids))
    inputs = ids.index_put((rows, masked), torch.tensor(model.tokenizer.mask_token_id))
    embedded = model.network.get_input_embeddings()(inputs).requires_grad_()

    def keep_masked(_module: Any, _inputs: Any, output: Any) -> None:
        # The costly prediction head then sees one position instead of all.
        output["last_hidden_state"] = output["last_hidden_state"][rows, masked, None]

    with model.network.base_model.register_forward_hook(keep_masked):
        logits = model.network(inputs_embeds=embedded).logits
    return torch.autograd.grad(logits[rows, 0, ids[rows, masked]].sum(), embedded)[0]


def _progress(tokens: int) -> tqdm:
    return tqdm(
        total=tokens,
        desc="Saliency",
        unit=" tokens",
        unit_scale=True,
        delay=2,
        mininterval=1 if sys.stderr.isatty() else 30,
        maxinterval=60,
    )
