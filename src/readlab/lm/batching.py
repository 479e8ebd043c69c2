"""Batches of inputs within a budget of memory, and progress through them."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

# The memory that a batch may take on a processor. On a GPU it may take half of what is free.
MEMORY_BYTES = 2**30
# Larger batches are slower, because their hidden states no longer fit the processor's cache.
TOKENS_PER_THREAD = 384
# Without gradients memory is no concern, but larger batches than these are no faster.
CPU_TOKENS, GPU_TOKENS = 1024, 16384


def equal_length_batches(network: Any, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Batches of positions in `lengths`, shortest first. Equal lengths need no padding."""
    on_gpu = network.device.type == "cuda"
    budget = torch.cuda.mem_get_info()[0] // 2 if on_gpu else MEMORY_BYTES
    order = np.argsort(lengths, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(members):
            length = int(lengths[members[0]])
            size = budget // _bytes_per_input(network, length)
            if not on_gpu:
                size = min(size, TOKENS_PER_THREAD * torch.get_num_threads() // length)
            size = max(1, size)
            yield from np.array_split(members, -(-len(members) // size))


def prefix_batches(network: Any, inputs: list[np.ndarray]) -> Iterator[list[int]]:
    """Batches of positions in `inputs`, of similar length, with equal beginnings together."""
    budget = GPU_TOKENS if network.device.type == "cuda" else CPU_TOKENS
    keys = [(int(math.log(len(ids), 1.5)), ids.tobytes()) for ids in inputs]
    batch: list[int] = []
    longest = 0
    for index in sorted(range(len(inputs)), key=keys.__getitem__):
        longest = max(longest, len(inputs[index]))
        if batch and (len(batch) + 1) * longest > budget:
            yield batch
            batch, longest = [], len(inputs[index])
        batch.append(index)
    if batch:
        yield batch


def _bytes_per_input(network: Any, length: int) -> int:
    """A generous estimate of what the backward pass keeps, and of one row of logits."""
    config = network.config.get_text_config()
    # A state-space model, such as Mamba, has no heads, but keeps a state for each hidden unit.
    heads, state = getattr(config, "num_attention_heads", 0), getattr(config, "state_size", 0)
    per_token = (24 + 8 * state) * config.hidden_size + 3 * heads * length
    numbers = length * config.num_hidden_layers * per_token + 3 * config.vocab_size
    return numbers * network.dtype.itemsize


def progress(name: str, tokens: int) -> tqdm:
    """A bar that appears only in a long run, and seldom writes to a log."""
    return tqdm(
        total=tokens,
        desc=name,
        unit=" tokens",
        unit_scale=True,
        smoothing=0.05,
        delay=3,
        mininterval=1 if sys.stderr.isatty() else 30,
        maxinterval=60,
    )
