"""Batches of inputs of equal length, which need no padding, within a budget of memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

# What a batch may take beyond the weights: this on a processor, half of what is free on a GPU.
MEMORY_BYTES = 2**30


def equal_length_batches(network: Any, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Positions in `lengths`, in groups of one length, from the shortest."""
    on_gpu = network.device.type == "cuda"
    budget = torch.cuda.mem_get_info()[0] // 2 if on_gpu else MEMORY_BYTES
    order = np.argsort(lengths, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(members):
            size = max(1, budget // _bytes_per_input(network, int(lengths[members[0]])))
            yield from np.array_split(members, -(-len(members) // size))


def _bytes_per_input(network: Any, length: int) -> int:
    """A generous estimate of what the backward pass keeps, and of one row of logits."""
    config = network.config
    per_token = 24 * config.hidden_size + 3 * config.num_attention_heads * length
    numbers = length * config.num_hidden_layers * per_token + 3 * config.vocab_size
    return numbers * network.dtype.itemsize
