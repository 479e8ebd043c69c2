"""Running a frozen network of any design for just the logits that are read, at the least cost.

Nearly all the work is in linear layers, and those treat each position on its own. So they are
replaced, in place, by ones that leave out the positions that do not matter.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from readlab.lm.layers import Head, Linear, SigmoidGelu, replace_layers

# The most logits that are held at once.
MOST_LOGITS = 2**23


class OnePosition:
    """`network` as a function from embeddings to the logits at one position of each row.

    After the last attention, only that position needs work. A probe finds those linear layers:
    their gradient is zero elsewhere.
    """

    def __init__(self, network: Any) -> None:
        self._network = network
        self._read: tuple[Tensor, Tensor] | None = None
        self._outputs: list[Tensor] | None = None
        self._calls = 0
        self._narrow: set[int] = set()
        self._answers: Tensor | None = None
        replace_layers(network, self._apply, nn.GELU("tanh"))
        # What DeBERTa calls its output embeddings can be a hidden layer.
        head, vocabulary = (
            network.get_output_embeddings(),
            len(network.get_input_embeddings().weight),
        )
        self._head = head if isinstance(head, Linear) and len(head.weight) == vocabulary else None
        self._narrow = self._probe()

    def __call__(self, embedded: Tensor, positions: Tensor) -> Tensor:
        """Logits (batch, vocabulary) from `embedded` (batch, length, width)."""
        read = (torch.arange(len(positions), device=positions.device), positions)

        def keep_read(_module: Any, _inputs: Any, output: Any) -> None:
            output["last_hidden_state"] = output["last_hidden_state"][read][:, None]

        self._read, self._calls = read, 0
        try:
            with self._network.base_model.register_forward_hook(keep_read):
                # A copy, since CTRL scales its input in place.
                logits = self._network(inputs_embeds=embedded.clone()).logits
        finally:
            self._read = None
        # OPT calls a part of its base model, and so passes the hook by.
        return logits[:, 0] if logits.shape[1] == 1 else logits[read]

    def of_answers(self, embedded: Tensor, positions: Tensor, answers: Tensor) -> Tensor:
        """One logit of each row, that of its token in `answers`."""
        self._answers = answers
        try:
            return self(embedded, positions).gather(1, answers[:, None])
        finally:
            self._answers = None

    def _apply(self, layer: Linear, inputs: Tensor) -> Tensor:
        # Calls are counted, not layers, since ALBERT uses one layer twelve times.
        self._calls += 1
        if self._answers is not None and layer is self._head:
            return layer.product_at(inputs, self._answers)
        if self._read is not None and self._calls in self._narrow:
            return layer.product(inputs[self._read])[:, None].expand(-1, inputs.shape[1], -1)
        outputs = layer.product(inputs)
        if self._outputs is not None:
            self._outputs.append(outputs)
        return outputs

    @torch.enable_grad()
    def _probe(self) -> set[int]:
        batch, length = 2, 7
        embeddings = self._network.get_input_embeddings()
        ids = torch.arange(batch * length, device=self._network.device).view(batch, length)
        last = torch.full((batch,), length - 1, device=ids.device)
        outputs: list[Tensor] = []
        self._outputs = outputs
        logits = self(embeddings(ids).requires_grad_(), last)
        self._outputs = None
        calls = [n for n, y in enumerate(outputs) if y.requires_grad and y.shape[:-1] == ids.shape]
        if not calls:  # Falcon's linear layers are of a kind of its own
            return set()
        gradients = torch.autograd.grad(
            logits.square().sum(), [outputs[n] for n in calls], materialize_grads=True
        )
        return {
            n + 1
            for n, gradient in zip(calls, gradients, strict=True)
            if gradient[:, -1].any() and not gradient[:, :-1].any()
        }


class EachPrefixOnce:
    """A left-to-right `network` as a function from inputs to their logits, a chunk at a time.

    Positions with the same tokens up to them have the same state, so linear layers work on one of
    them. They skip the padding, which is on the right, where no position sees it.
    """

    def __init__(self, network: Any) -> None:
        self._network = network
        # Each distinct prefix's place in the flattened batch, and each position's prefix.
        self._shared: tuple[Tensor, Tensor] | None = None
        self._idle = False
        self._head = Head(network.get_output_embeddings())
        network.set_output_embeddings(self._head)
        replace_layers(network, self._apply, SigmoidGelu())
        for block in filter(_is_feed_forward, network.modules()):
            block.forward = partial(self._once, block.forward)

    def __call__(
        self, inputs: list[np.ndarray], wanted: np.ndarray
    ) -> Iterator[tuple[Tensor, np.ndarray, np.ndarray]]:
        """Logits, and for some of the `wanted` positions (of all inputs, end to end) their rows
        in those logits, ascending, and the positions themselves. A chunk overwrites the last."""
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

    @torch.no_grad()
    def looks_ahead(self) -> bool:
        """Whether a later token changes an earlier state, as it does in XLNet."""
        one, other = self._states(self._tensor(np.array([[4, 5], [4, 6]])))[:, 0].float()
        noise = max(1e-4, 4 * torch.finfo(self._network.dtype).eps)
        return bool((one - other).norm() > noise * one.norm())

    def _states(self, ids: Tensor) -> Tensor:
        """What the head would get. It gets no position instead."""
        states = []

        def take(_head: Any, inputs: tuple[Tensor]) -> Tensor:
            states.append(inputs[0])
            return inputs[0][:, :0]

        with self._head.register_forward_pre_hook(take):
            self._network(ids)
        return states[0]

    def _logits(self, states: Tensor) -> Tensor:
        """Some networks scale or cap what their head gives. So the whole network runs, idle and
        on one token, and its head gets `states` instead."""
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
        """`work`, which treats each position on its own, on one position of each prefix."""
        alone = len(inputs) == 1 and not options
        if self._shared is None or not alone or inputs[0].shape[:-1] != self._shared[1].shape:
            return work(*inputs, **options)
        places, prefixes = self._shared
        outputs = work(inputs[0].flatten(0, 1).index_select(0, places)[None])[0]
        return nn.functional.embedding(prefixes, outputs)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._network.device)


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
