"""Layers that compute the same as a frozen network's own, faster."""

import copy
import math
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D


def packing_pays(dtype: torch.dtype) -> bool:
    """Whether oneDNN with packed weights is faster than torch's default. It needs AVX-512."""
    return (
        torch.backends.mkldnn.is_available()
        and "512" in torch.backends.cpu.get_cpu_capability()
        and (dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def copy_sharing_weights(network: Any) -> Any:
    """A copy whose layers can be replaced while the original stays untouched."""
    return copy.deepcopy(network, {id(x): x for x in [*network.parameters(), *network.buffers()]})


def weakly(method: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """`method`, without keeping its object alive.

    A shortcut holds its network, whose layers call the shortcut. If both references were strong,
    the weights would stay in memory until Python next looked for such circles.
    """
    reference: Any = weakref.WeakMethod(method)
    return lambda *arguments, **options: reference()(*arguments, **options)


def replace_layers(
    network: Any, apply: Callable[["Linear", Tensor], Tensor], gelu: nn.Module
) -> None:
    """Send each linear layer's inputs to the method `apply`, and use `gelu` in place of GPT-2's
    activation, which takes eight passes over its input."""
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) in (nn.Linear, Conv1D):
                setattr(parent, name, Linear(layer, weakly(apply)))
            elif isinstance(layer, NewGELUActivation):
                setattr(parent, name, gelu)


class Linear(nn.Module):
    """A frozen linear layer, that leaves it to `apply` to choose the positions to compute."""

    def __init__(
        self,
        layer: Any,
        apply: Callable[["Linear", Tensor], Tensor],
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self._run = apply
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        self.weight = weight.detach().to(dtype)
        self.bias = None if layer.bias is None else nn.Parameter(layer.bias.to(dtype), False)
        self._packs = self.weight.is_cpu and packing_pays(self.weight.dtype)

    @cached_property
    def packed(self) -> Tensor:
        return _pack(self.weight)

    @cached_property
    def packed_transpose(self) -> Tensor:
        return _pack(self.weight.T)

    def forward(self, inputs: Tensor) -> Tensor:
        return self._run(self, inputs)

    def product(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self.weight.dtype)
        if self._packs and inputs.numel():
            return _PackedProduct.apply(inputs, self)
        return nn.functional.linear(inputs, self.weight, self.bias)

    def product_at(self, inputs: Tensor, columns: Tensor) -> Tensor:
        """Compute one output column for each input of the batch. The other columns are zero."""
        columns = columns[:, None].expand(inputs.shape[:-1])
        values = (inputs * self.weight[columns]).sum(-1)
        values = values if self.bias is None else values + self.bias[columns]
        outputs = values.new_zeros(*values.shape, len(self.weight))
        return outputs.scatter(-1, columns[..., None], values[..., None])


class Head(Linear):
    """The layer that gives the logits.

    It always computes in float32, since GPT-2's logits are near 100, where bfloat16 rounds to the
    nearest half. A call may overwrite the previous result, since reusing memory is faster.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__(layer, Linear.product, torch.float32)
        self._logits = torch.empty(0)

    def forward(self, inputs: Tensor) -> Tensor:
        if self._packs or not inputs.is_cpu:
            return self.product(inputs)
        # The default product loses a third of its speed on an output as wide as a vocabulary.
        inputs = inputs.float()
        logits = self._logits.resize_(*inputs.shape[:-1], len(self.weight))
        for block, rows in zip(logits.split(2048, -1), self.weight.split(2048), strict=True):
            block.copy_(nn.functional.linear(inputs, rows))
        return logits if self.bias is None else logits.add_(self.bias)


class SigmoidGelu(nn.Module):
    """GELU's tanh form through the sigmoid, which processors do faster. It has no gradient."""

    def forward(self, x: Tensor) -> Tensor:
        if not x.is_cpu or x.dtype != torch.float32:
            return nn.functional.gelu(x, approximate="tanh")
        scale = math.sqrt(8 / math.pi)
        return (
            torch.addcmul(x.new_tensor(scale), x, x, value=0.044715 * scale)
            .mul_(x)
            .sigmoid_()
            .mul_(x)
        )


class _PackedProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: Linear) -> Tensor:
        ctx.layer = layer
        return _packed_product(inputs, layer.packed, layer.bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _packed_product(gradients[0], ctx.layer.packed_transpose, None), None


def _pack(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 1024)


def _packed_product(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")
