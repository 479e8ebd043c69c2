"""Running a frozen network for one position's logits, at the least cost, whatever its design.

After the last attention, a transformer treats each position on its own, so there only the position
that is read needs work. A probe finds those linear layers: their gradient is zero elsewhere.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D


def packing_pays() -> bool:
    """With AVX-512, oneDNN on packed weights beats the default product; with AVX2 it loses."""
    return torch.backends.mkldnn.is_available() and "512" in torch.backends.cpu.get_cpu_capability()


class OnePosition:
    """`network` as a function from embeddings to the logits at one position of each row.

    It replaces the network's layers in place, by ones that compute the same.
    """

    def __init__(self, network: Any) -> None:
        self._network = network
        self._read: tuple[Tensor, Tensor] | None = None
        self._outputs: list[Tensor] | None = None
        self._calls = 0
        self._narrow: set[int] = set()
        for parent in list(network.base_model.modules()):
            for name, layer in list(parent.named_children()):
                if type(layer) in (nn.Linear, Conv1D):
                    setattr(parent, name, _Linear(layer, self))
                elif isinstance(layer, NewGELUActivation):
                    setattr(parent, name, nn.GELU("tanh"))  # one kernel instead of eight
        self._narrow = self._probe()

    def __call__(self, embedded: Tensor, positions: Tensor) -> Tensor:
        """Logits (batch, vocabulary) from `embedded` (batch, length, width)."""
        read = (torch.arange(len(positions), device=positions.device), positions)

        def keep_read(_module: Any, _inputs: Any, output: Any) -> None:
            output["last_hidden_state"] = output["last_hidden_state"][read][:, None]

        self._read, self._calls = read, 0
        try:
            with self._network.base_model.register_forward_hook(keep_read):
                return self._network(inputs_embeds=embedded).logits[:, 0]
        finally:
            self._read = None

    def apply(self, layer: "_Linear", inputs: Tensor) -> Tensor:
        # Calls are counted, not layers, since ALBERT uses one layer twelve times.
        self._calls += 1
        if self._read is not None and self._calls in self._narrow:
            return layer.product(inputs[self._read])[:, None].expand(-1, inputs.shape[1], -1)
        outputs = layer.product(inputs)
        if self._outputs is not None:
            self._outputs.append(outputs)
        return outputs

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
        gradients = torch.autograd.grad(
            logits.square().sum(), [outputs[n] for n in calls], materialize_grads=True
        )
        return {
            n + 1
            for n, gradient in zip(calls, gradients, strict=True)
            if gradient[:, -1].any() and not gradient[:, :-1].any()
        }


class _Linear(nn.Module):
    def __init__(self, layer: Any, owner: OnePosition) -> None:
        super().__init__()
        self._owner = owner
        self.weight = (layer.weight.T if isinstance(layer, Conv1D) else layer.weight).detach()
        self.bias = layer.bias
        self._packed = None
        if self.weight.is_cpu and self.weight.dtype == torch.float32 and packing_pays():
            pack = torch.ops.mkldnn._reorder_linear_weight
            self._packed = [pack(w.contiguous(), 1024) for w in (self.weight, self.weight.T)]

    def forward(self, inputs: Tensor) -> Tensor:
        return self._owner.apply(self, inputs)

    def product(self, inputs: Tensor) -> Tensor:
        if self._packed is None:
            return nn.functional.linear(inputs, self.weight, self.bias)
        return _PackedProduct.apply(inputs, *self._packed, self.bias)


class _PackedProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, transposed: Tensor, bias: Any) -> Tensor:
        ctx.transposed = transposed
        return _packed_product(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        return _packed_product(gradients[0], ctx.transposed, None), None, None, None


def _packed_product(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")
