"""A shortcut for pseudo-surprisal and saliency, which read one position of each input."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn

from readlab.lm.layers import Linear, copy_sharing_weights, replace_layers
from readlab.lm.plain import AtPosition, run_network

# A linear layer, and which of its calls in one pass is meant. ALBERT calls a layer twelve times.
Call = tuple[Linear, int]


class OnePosition(AtPosition):
    """Skips the work that cannot reach the position that is read.

    After the last attention, linear layers need to compute only that position. A trial run finds
    those layers in a network of any design: their gradient is zero at every other position.
    """

    def __init__(self, network: Any) -> None:
        super().__init__(network := copy_sharing_weights(network))
        replace_layers(network, self._apply, nn.GELU("tanh"))
        # What DeBERTa calls its output embeddings can be a hidden layer.
        head = network.get_output_embeddings()
        vocabulary = len(network.get_input_embeddings().weight)
        self._head = head if isinstance(head, Linear) and len(head.weight) == vocabulary else None
        self._calls: Counter[Linear] = Counter()
        self._answers: Tensor | None = None
        self._trial_outputs: dict[Call, Tensor] | None = None
        self._narrow: set[Call] = set()
        self._narrow = self._find_narrow_calls()

    def __call__(self, ids: Tensor, positions: Tensor, embedded: Tensor | None = None) -> Tensor:
        read = self._read = (torch.arange(len(positions), device=positions.device), positions)
        self._calls.clear()

        def keep_read(_module: Any, _inputs: Any, output: Any) -> None:
            output["last_hidden_state"] = output["last_hidden_state"][read][:, None]

        with self._network.base_model.register_forward_hook(keep_read):
            logits = run_network(self._network, ids, embedded)
        # OPT calls only a part of its base model, so the hook does not run and all positions come.
        return logits[:, 0] if logits.shape[1] == 1 else logits[read]

    def of_answers(
        self, ids: Tensor, positions: Tensor, embedded: Tensor, answers: Tensor
    ) -> Tensor:
        self._answers = answers
        try:
            return super().of_answers(ids, positions, embedded, answers)
        finally:
            self._answers = None

    def _apply(self, layer: Linear, inputs: Tensor) -> Tensor:
        self._calls[layer] += 1
        call = (layer, self._calls[layer])
        if self._answers is not None and layer is self._head:
            return layer.product_at(inputs, self._answers)
        if call in self._narrow:
            return layer.product(inputs[self._read])[:, None].expand(-1, inputs.shape[1], -1)
        outputs = layer.product(inputs)
        if self._trial_outputs is not None:
            self._trial_outputs[call] = outputs
        return outputs

    @torch.enable_grad()
    def _find_narrow_calls(self) -> set[Call]:
        """The calls whose outputs matter only at the position that is read."""
        batch, length = 2, 7
        embeddings = self._network.get_input_embeddings()
        ids = torch.arange(batch * length, device=self._network.device).view(batch, length)
        ids %= len(embeddings.weight)
        last = torch.full((batch,), length - 1, device=ids.device)
        outputs = self._trial_outputs = {}
        logits = self(ids, last, embeddings(ids).requires_grad_())
        self._trial_outputs = None
        calls = [c for c, y in outputs.items() if y.requires_grad and y.shape[:-1] == ids.shape]
        if not calls:  # Falcon has linear layers of its own kind, which are not replaced.
            return set()
        gradients = torch.autograd.grad(
            logits.square().sum(), [outputs[call] for call in calls], materialize_grads=True
        )
        return {
            call
            for call, gradient in zip(calls, gradients, strict=True)
            if gradient[:, -1].any() and not gradient[:, :-1].any()
        }
