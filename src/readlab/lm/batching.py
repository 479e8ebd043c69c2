"""Batches of inputs of equal length, which need no padding."""

from collections.abc import Iterator

import numpy as np

# Enough rows for fast matrix products. A BERT-sized model's gradient keeps about 0.7 MB a token.
BATCH_TOKENS = 1024


def equal_length_batches(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Positions in `lengths`, in groups of one length and about `tokens` tokens in all."""
    for length in np.unique(lengths):
        members = np.flatnonzero(lengths == length)
        yield from np.array_split(members, min(len(members), -(-len(members) * length // tokens)))
