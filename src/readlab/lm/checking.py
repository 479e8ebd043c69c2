"""Checking a shortcut against the untouched network on a short input, before it is trusted."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from readlab.errors import ReadlabError
from readlab.lm.loading import LanguageModel, first_line

log = logging.getLogger(__name__)

Runner = TypeVar("Runner")

_TEXT = "The old man who lives next door found his keys under the table yesterday."
_MOST_TOKENS = 16


class Quantity(NamedTuple):
    """What a trial computes, how its distance from the expected result is measured, and the
    greatest distance that rounding can explain in each precision."""

    name: str
    distance: Callable[[Tensor, Tensor], Tensor]
    tolerance: dict[torch.dtype, float]


def _expected_error(found: Tensor, expected: Tensor) -> Tensor:
    """From rows of logits, how many nats a token's surprisal is off on average."""
    found, expected = found.float().log_softmax(-1), expected.log_softmax(-1)
    # A token that is ruled out has infinite surprisal in both.
    errors = torch.where(found == expected, 0, found - expected).abs()
    return (expected.exp() * errors).sum(-1).mean()


def _relative_error(found: Tensor, expected: Tensor) -> Tensor:
    """From rows of gradients, the largest error as a share of its row's size."""
    return ((found - expected).norm(dim=-1) / expected.norm(dim=-1).clamp(min=1e-30)).max()


SURPRISAL = Quantity("surprisal", _expected_error, {torch.float32: 0.002, torch.bfloat16: 0.15})
# Gradients amplify rounding. In float32 Pythia's are 0.4% off, and in bfloat16 multilingual BERT's
# are 4% off, and ALBERT's 14%.
SALIENCY = Quantity("saliency", _relative_error, {torch.float32: 0.01, torch.bfloat16: 0.07})


def trial_ids(model: LanguageModel) -> np.ndarray:
    """A short input for the check. It is always the same, so the verdict is too."""
    ids = np.array(model.tokenizer.encode(_TEXT))
    ids = ids[ids < model.vocabulary_size]
    # A tokenizer for another script may leave nothing of the text.
    ids = ids if len(ids) >= 8 else np.arange(8) % model.vocabulary_size
    return np.append(ids[:-1][: min(_MOST_TOKENS, model.window) - 1], ids[-1])


def checked_shortcut(
    model: LanguageModel,
    shortcut: Callable[[Any], Runner],
    plain: Callable[[Any], Runner],
    trial: Callable[[Runner], Tensor],
    quantity: Quantity,
) -> Runner:
    """The `shortcut` for the model if it agrees with the untouched network, else the `plain` way.

    `trial` computes a few rows of the `quantity` with either. The untouched network computes in
    float32, so the check also finds a model that bfloat16's rounding throws off, and refuses it.
    """
    network = model.network
    try:
        with _InFloat32():
            expected = trial(plain(network))
        if expected.isnan().any():
            raise ValueError("it gives values that are not numbers")
    except Exception as error:
        raise ReadlabError(
            f"readlab cannot compute {quantity.name} with {model.name}, a model of the type "
            f"{network.config.model_type} ({first_line(error)}). Choose another model."
        ) from error

    def agrees(runner: Runner) -> bool:
        distance = float(quantity.distance(trial(runner), expected))
        log.debug("%s is %.2g from the untouched network.", type(runner).__name__, distance)
        return distance <= quantity.tolerance[network.dtype]

    exact = network.dtype == torch.float32
    try:
        if agrees(fast := shortcut(network)):
            return fast
        plain_is_right = exact
    except Exception as error:
        # A design that the shortcuts do not fit can fail in any way.
        log.debug("The shortcuts fail on %s: %s", model.name, first_line(error))
        plain_is_right = exact or agrees(plain(network))
    if not plain_is_right:
        raise ReadlabError(
            f"In bfloat16, the {quantity.name} from {model.name} is too far from its true value. "
            "Use the precision float32."
        )
    log.info("readlab's shortcuts do not fit %s, so it runs without them, more slowly.", model.name)
    return plain(network)


class _InFloat32(TorchFunctionMode):
    """Widens bfloat16 weights as each is used, so no float32 copy of the model is loaded."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        def widened(x: Any) -> Any:
            return x.float() if isinstance(x, Tensor) and x.dtype == torch.bfloat16 else x

        return func(*map(widened, args), **{k: widened(x) for k, x in (kwargs or {}).items()})
