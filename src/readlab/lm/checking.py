"""Checking a shortcut against the untouched network on a short input, before it is trusted."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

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
# How far a result may be from the untouched network's, as a share of that result's size. Gradients
# amplify rounding: in float32 Pythia's are 0.4% off, and in bfloat16 mBERT's are 4% off and
# ALBERT's 14%. GPT-2's logits are 5% off in bfloat16.
TOLERANCE = {
    "surprisal": {torch.float32: 0.001, torch.bfloat16: 0.1},
    "saliency": {torch.float32: 0.01, torch.bfloat16: 0.07},
}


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
    quantity: str,
) -> Runner:
    """The `shortcut` for the model if it agrees with the untouched network, else the `plain` way.

    `trial` computes a few rows of the `quantity` with either. The untouched network computes in
    float32, so a model that bfloat16's rounding throws off agrees in neither way, and is refused.
    """
    network = model.network
    exact = network.dtype == torch.float32
    try:
        with _InFloat32():
            expected = trial(plain(network))
    except Exception as error:
        raise ReadlabError(
            f"readlab cannot compute {quantity} with {model.name}, a model of the type "
            f"{network.config.model_type} ({first_line(error)}). Choose another model."
        ) from error

    def agrees(runner: Runner) -> bool:
        errors = (trial(runner) - expected).norm(dim=-1) / expected.norm(dim=-1)
        log.debug("%s is %.2g off.", type(runner).__name__, errors.max())
        return bool(errors.max() <= TOLERANCE[quantity][network.dtype])

    try:
        if agrees(fast := shortcut(network)):
            return fast
    except Exception:
        # A design that the shortcuts do not fit can fail in any way.
        log.debug("The shortcuts fail on %s.", model.name, exc_info=True)
    if not agrees(slow := plain(network)):
        raise ReadlabError(
            f"{model.name} gives no repeatable {quantity}. Choose another model."
            if exact
            else f"In bfloat16, {model.name}'s {quantity} is too far from its true value. "
            "Use the precision float32."
        )
    log.info("readlab's shortcuts do not fit %s, so it runs without them, more slowly.", model.name)
    return slow


class _InFloat32(TorchFunctionMode):
    """Widens bfloat16 weights as each is used, so no float32 copy of the model is loaded."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        def widened(x: Any) -> Any:
            return x.float() if isinstance(x, Tensor) and x.dtype == torch.bfloat16 else x

        return func(*map(widened, args), **{k: widened(x) for k, x in (kwargs or {}).items()})
