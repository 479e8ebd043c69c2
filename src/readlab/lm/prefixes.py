"""A shortcut for left-to-right surprisal: inputs that begin alike share their work."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from torch import Tensor, nn

from readlab.lm.layers import (
    Head,
    Linear,
    SigmoidGelu,
    copy_sharing_weights,
    replace_layers,
    weakly,
)
from readlab.lm.plain import AtEveryPosition

# The most logits that are held at once.
MOST_LOGITS = 2**23


class EachPrefixOnce(AtEveryPosition):
    """Computes each distinct prefix of a batch once.

    Positions with the same tokens up to them have the same hidden state. Linear layers, which do
    nearly all the work, treat each position on its own, so they compute only one such position.
    They also skip the padding, which is on the right, where no real position sees it.
    """

    def __init__(self, network: Any) -> None:
        super().__init__(network := copy_sharing_weights(network))
        # Each distinct prefix's place in the flattened batch, and each position's prefix.
        self._shared: tuple[Tensor, Tensor] | None = None
        self._idle = False
        self._head = Head(network.get_output_embeddings())
        network.set_output_embeddings(self._head)
        replace_layers(network, self._apply, SigmoidGelu())
        for name, block in list(network.named_modules()):
            if _is_feed_forward(block):
                network.set_submodule(name, _Wrapped(block, self._once))

    def __call__(
        self, inputs: list[np.ndarray], wanted: np.ndarray
    ) -> Iterator[tuple[Tensor, np.ndarray, np.ndarray]]:
        lengths = np.array([len(ids) for ids in inputs])
        real = np.arange(lengths.max()) < lengths[:, None]
        ids, prefixes = np.zeros((2, *real.shape), dtype=np.int64)
        ids[real], prefixes[real] = np.concatenate(inputs), _number_prefixes(inputs)
        places = np.flatnonzero(real)[np.unique(prefixes[real], return_index=True)[1]]
        positions = np.flatnonzero(wanted)
        positions = positions[np.argsort(prefixes[real][positions], kind="stable")]
        read, rows = np.unique(prefixes[real][positions], return_inverse=True)
        if len(places) < ids.size:
            self._shared = self._tensor(places), self._tensor(prefixes)
        try:
            states = self._states(self._tensor(ids)).flatten(0, 1)[self._tensor(places[read])]
        finally:
            self._shared = None
        start = 0
        for chunk in states.tensor_split(-(-len(read) * len(self._head.weight) // MOST_LOGITS)):
            if len(chunk):
                part = slice(*np.searchsorted(rows, [start, start + len(chunk)]))
                yield self._logits(chunk), rows[part] - start, positions[part]
                start += len(chunk)

    def _states(self, ids: Tensor) -> Tensor:
        """The hidden states that enter the output layer. The layer itself is skipped, since the
        logits are computed later, in chunks."""
        states = []

        def take(_head: Any, inputs: tuple[Tensor]) -> Tensor:
            states.append(inputs[0])
            return inputs[0][:, :0]

        with self._head.register_forward_pre_hook(take):
            self._network(ids)
        return states[0]

    def _logits(self, states: Tensor) -> Tensor:
        """The logits for hidden `states`.

        Some networks scale or cap what their output layer gives. So the whole network runs on one
        token, with its linear layers idle, and the output layer is handed `states` instead.
        """
        self._idle = True
        try:
            with self._head.register_forward_pre_hook(lambda *_: states[None]):
                return self._network(self._tensor(np.array([[0]]))).logits[0]
        finally:
            self._idle = False

    def _apply(self, layer: Linear, inputs: Tensor) -> Tensor:
        if self._idle:
            return inputs.new_zeros(*inputs.shape[:-1], len(layer.weight))
        return self._once(layer.product, inputs)

    def _once(self, work: Callable[..., Tensor], *inputs: Any, **options: Any) -> Tensor:
        """Do `work` on one position of each prefix, and copy the result to the others."""
        alone = len(inputs) == 1 and not options
        if self._shared is None or not alone or inputs[0].shape[:-1] != self._shared[1].shape:
            return work(*inputs, **options)
        places, prefixes = self._shared
        outputs = work(inputs[0].flatten(0, 1).index_select(0, places)[None])[0]
        return nn.functional.embedding(prefixes, outputs)


class _Wrapped(nn.Module):
    """A block whose calls go through the method `through`."""

    def __init__(self, block: nn.Module, through: Callable[..., Tensor]) -> None:
        super().__init__()
        self.block, self._through = block, weakly(through)

    def forward(self, *inputs: Any, **options: Any) -> Tensor:
        return self._through(self.block, *inputs, **options)


def _is_feed_forward(module: nn.Module) -> bool:
    """Whether it is a plain block of linear layers and activations, such as GPT2MLP."""
    return type(module).__name__.endswith("MLP") and all(
        isinstance(part, Linear) or not list(part.parameters()) for part in module.children()
    )


def _number_prefixes(inputs: list[np.ndarray]) -> list[int]:
    """For each position, a number from 0 that it shares with those that have the same prefix."""
    known: dict[tuple[int, int], int] = {}
    numbers = []
    for ids in inputs:
        number = -1
        for token in ids.tolist():
            numbers.append(number := known.setdefault((number, token), len(known)))
    return numbers
