"""Running a network as it is, one input at a time.

This is slow but assumes nothing of the network's design. The shortcuts are checked against it, and
it stands in for those that fail the check.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor


def run_network(network: Any, ids: Tensor, embedded: Tensor | None = None) -> Tensor:
    """The logits for `ids`. `embedded`, if given, takes the place of their embeddings.

    The network still gets the ids, because some designs use them for more than the embeddings.
    """

    def substitute(_layer: Any, _inputs: Any, output: Tensor) -> Tensor | None:
        # Longformer pads its input, and the padding keeps its own embeddings.
        return None if embedded is None else torch.cat([embedded, output[:, ids.shape[1] :]], 1)

    with network.get_input_embeddings().register_forward_hook(substitute):
        return network(ids).logits


class AtPosition:
    """The logits at one position of each input."""

    def __init__(self, network: Any) -> None:
        self._network = network

    def __call__(self, ids: Tensor, positions: Tensor, embedded: Tensor | None = None) -> Tensor:
        """Logits (batch, vocabulary) for `ids` (batch, length)."""
        embeddings = [None] * len(ids) if embedded is None else embedded.split(1)
        # Without the copy, each row would keep the logits of all its positions alive.
        rows = [
            run_network(self._network, row, embedding)[0, position].clone()
            for row, position, embedding in zip(ids.split(1), positions, embeddings, strict=True)
        ]
        return torch.stack(rows)

    def of_answers(
        self, ids: Tensor, positions: Tensor, embedded: Tensor, answers: Tensor
    ) -> Tensor:
        """One logit for each input, that of its token in `answers`."""
        return self(ids, positions, embedded).gather(1, answers[:, None])


class AtEveryPosition:
    """The logits after each token of each input, in a left-to-right network."""

    def __init__(self, network: Any) -> None:
        self._network = network

    def __call__(
        self, inputs: list[np.ndarray], wanted: np.ndarray
    ) -> Iterator[tuple[Tensor, np.ndarray, np.ndarray]]:
        """Chunks of `(logits, rows, positions)`: row `rows[i]` is for position `positions[i]`.

        Positions count through all inputs end to end, and `wanted` marks those that are needed.
        `rows` ascends. A chunk's logits may be overwritten by the next chunk's.
        """
        start = 0
        for ids in inputs:
            rows = np.flatnonzero(wanted[start : start + len(ids)])
            yield run_network(self._network, self._tensor(ids[None]))[0], rows, start + rows
            start += len(ids)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._network.device)
