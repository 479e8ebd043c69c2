"""A model's logits for every token of many texts, in windows and within a budget of memory.

A slot is the number of a token that is predicted. Slots count through all texts, leaving out
special tokens. Each text has one more slot at its end, for the token that would come next.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from readlab.lm.alignment import Encoded
from readlab.lm.batching import equal_length_batches, prefix_batches, progress
from readlab.lm.checking import SURPRISAL, checked_shortcut, trial_ids
from readlab.lm.loading import LanguageModel
from readlab.lm.one_position import OnePosition
from readlab.lm.plain import AtEveryPosition, AtPosition
from readlab.lm.prefixes import EachPrefixOnce


class Predictions(NamedTuple):
    """Row `rows[i]` of `logits` predicts `slots[i]`. `rows` ascends."""

    logits: Tensor
    rows: np.ndarray
    slots: np.ndarray


def first_slots(texts: list[Encoded]) -> np.ndarray:
    """Each text's first slot, and then the number of slots."""
    return np.cumsum([0, *(len(text.own) + 1 for text in texts)])


class LeftToRight:
    """Predicts each token from those before it. Each window starts with the start token."""

    def __init__(self, model: LanguageModel, window: int, overlap: float) -> None:
        self._network, self._window, self._overlap = model.network, window, overlap
        ids = trial_ids(model)[:8]

        def trial(logits_of: AtEveryPosition) -> Tensor:
            # The inputs begin alike and differ in length, so sharing and padding are both tried.
            inputs = [ids, np.append(ids[:2], ids[-2:])]
            found: dict[int, Tensor] = {}
            for logits, rows, positions in logits_of(inputs, np.ones(len(ids) + 4, dtype=bool)):
                found.update(zip(positions, logits[rows], strict=True))
            return torch.stack([found[position] for position in sorted(found)])

        self._logits = checked_shortcut(model, EachPrefixOnce, AtEveryPosition, trial, SURPRISAL)

    def of(self, texts: list[Encoded]) -> Iterator[Predictions]:
        windows = [
            window
            for text, first in zip(texts, first_slots(texts), strict=False)
            for window in self._windows(text, first)
        ]
        inputs = [ids for ids, _ in windows]
        with progress("Surprisal", sum(map(len, inputs))) as bar:
            for batch in prefix_batches(self._network, inputs):
                slots = np.concatenate([windows[index][1] for index in batch])
                for logits, rows, places in self._logits([inputs[i] for i in batch], slots >= 0):
                    yield Predictions(logits, rows, slots[places])
                bar.update(len(slots))

    def _windows(self, text: Encoded, first: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Inputs, and the slot that each position predicts, or -1 where an earlier window did.

        Windows start at fixed steps, so that no value depends on how much text follows.
        """
        if not len(own := text.own):
            return
        start, tokens = text.ids[: min(own[0], 1)], text.ids[own]
        room = self._window - len(start)
        step = max(1, room - math.ceil(self._overlap * room))
        done = -1
        for left in range(0, len(tokens), step):
            right = min(left + room, len(tokens))
            predicted = np.arange(left + 1 - len(start), right + 1)
            slots = np.where(predicted > done, first + predicted, -1)
            yield np.concatenate([start, tokens[left:right]]), slots
            if (done := right) == len(tokens):
                return


class Masked:
    """Predicts each token with itself and the rest of its word masked (Kauf and Ivanova 2023).

    In a text that is too long for the model, the window is centred on the token.
    """

    def __init__(self, model: LanguageModel, window: int) -> None:
        self._model, self._window = model, window
        ids = torch.from_numpy(trial_ids(model)).to(model.network.device).repeat(2, 1)
        read = ids.new_tensor([1, ids.shape[1] // 2])
        ids[[0, 1], read] = model.tokenizer.mask_token_id

        def trial(logits_of: AtPosition) -> Tensor:
            return logits_of(ids, read)

        self._logits = checked_shortcut(model, OnePosition, AtPosition, trial, SURPRISAL)

    def of(self, texts: list[Encoded]) -> Iterator[Predictions]:
        network, firsts = self._model.network, first_slots(texts)
        owns = [text.own for text in texts]
        slots = np.concatenate([np.arange(first, end - 1) for first, end in pairwise(firsts)])
        source = np.searchsorted(firsts, slots, side="right") - 1
        lengths = np.array([min(len(text.ids), self._window) for text in texts])[source]
        with progress("Pseudo-surprisal", int(lengths.sum())) as bar:
            for batch in equal_length_batches(network, lengths):
                inputs = [
                    self._input(texts[index], owns[index], slot - firsts[index])
                    for index, slot in zip(source[batch], slots[batch], strict=True)
                ]
                ids, read = (
                    torch.from_numpy(np.array(part)).to(network.device)
                    for part in zip(*inputs, strict=True)
                )
                logits = self._logits(ids, read)
                yield Predictions(logits, np.arange(len(batch)), slots[batch])
                bar.update(ids.numel())

    def _input(self, text: Encoded, own: np.ndarray, token: int) -> tuple[np.ndarray, int]:
        """The input for the text's own `token`, and the token's position in it."""
        before, after = text.ids[: own[0]], text.ids[own[-1] + 1 :]
        room = self._window - len(before) - len(after)
        left = max(0, min(token - room // 2, len(own) - room))
        shown = own[left : left + room]
        hidden = (shown >= own[token]) & (
            text.word_of_token[shown] == text.word_of_token[own[token]]
        )
        ids = np.where(hidden, self._model.tokenizer.mask_token_id, text.ids[shown])
        return np.concatenate([before, ids, after]), len(before) + token - left
