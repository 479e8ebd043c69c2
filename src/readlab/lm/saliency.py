"""Gradient saliency (Hollenstein and Beinborn 2021), and its variants."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from readlab.lm.alignment import Encoded
from readlab.lm.batching import equal_length_batches, progress
from readlab.lm.checking import SALIENCY, checked_shortcut, trial_ids
from readlab.lm.loading import LanguageModel
from readlab.lm.one_position import OnePosition
from readlab.lm.plain import AtPosition
from readlab.lm.settings import Method


class Saliency:
    """For each token, how much it matters for predicting each of the sentence's tokens, summed.

    Each token is predicted in turn: masked, or from the tokens before it. The norms of its logit's
    gradients for the inputs are divided by their maximum, special tokens included.
    """

    def __init__(self, model: LanguageModel, method: Method) -> None:
        self._model, self._method = model, method
        self._embeddings = model.network.get_input_embeddings()
        self._logits = checked_shortcut(model, OnePosition, AtPosition, self._trial, SALIENCY)

    def of(self, sentences: list[Encoded]) -> Iterator[tuple[int, np.ndarray]]:
        """Each sentence's position in the list and its tokens' scores, as soon as it is done."""
        masked = self._model.masked
        predictions = [
            (index, target, len(sentence.ids) if masked else target)
            for index, sentence in enumerate(sentences)
            for target in sentence.own
            if masked or target > 0
        ]
        source, targets, lengths = np.array(predictions, dtype=int).reshape(-1, 3).T
        totals = [np.zeros(len(sentence.ids)) for sentence in sentences]
        left = np.bincount(source, minlength=len(sentences))
        yield from ((int(index), totals[index]) for index in np.flatnonzero(left == 0))
        with progress("Saliency", int(lengths.sum())) as bar:
            for batch in equal_length_batches(self._model.network, lengths):
                shares = self._shares([sentences[i] for i in source[batch]], targets[batch])
                for index, row in zip(source[batch], shares, strict=True):
                    totals[index][: len(row)] += row
                    left[index] -= 1
                    if left[index] == 0:
                        yield int(index), totals[index]
                bar.update(shares.size)

    def _trial(self, logits_of: AtPosition) -> Tensor:
        """For two predictions in a short input, the gradients that saliency is made of."""
        ids = torch.from_numpy(trial_ids(self._model)).to(self._model.network.device)
        targets = ids.new_tensor([len(ids) // 2, len(ids) - 2])
        inputs = ids.repeat(len(targets), 1)
        if self._model.masked:
            inputs[range(len(targets)), targets] = self._model.tokenizer.mask_token_id
        read = targets if self._model.masked else targets - 1
        point = self._embeddings(inputs).requires_grad_()
        logits = logits_of.of_answers(inputs, read, point, ids[targets])
        return torch.autograd.grad(logits.sum(), point)[0].float().flatten(1)

    def _shares(self, sentences: list[Encoded], targets: np.ndarray) -> np.ndarray:
        """For each prediction, each position's gradient norm as a share of the largest."""
        pairs = list(zip(sentences, targets, strict=True))
        inputs = np.stack([self._input(*pair) for pair in pairs])
        answers = np.array([sentence.ids[target] for sentence, target in pairs])
        read = targets if self._model.masked else targets - 1
        device = self._model.network.device
        norms = self._norms(*(torch.from_numpy(x).to(device) for x in (inputs, read, answers)))
        return (norms / norms.amax(-1, keepdim=True)).cpu().numpy()

    def _input(self, sentence: Encoded, target: int) -> np.ndarray:
        if not self._model.masked:
            return sentence.ids[:target]
        by_word = self._method.masking == "word"
        units = sentence.word_of_token if by_word else np.arange(len(sentence.ids))
        return np.where(units == units[target], self._model.tokenizer.mask_token_id, sentence.ids)

    def _norms(self, inputs: Tensor, read: Tensor, answers: Tensor) -> Tensor:
        embedded = self._embeddings(inputs)
        kind = self._method.gradient
        # An integrated gradient takes the midpoints of equal steps from zero to the embeddings.
        steps = self._method.steps
        scales = (np.arange(steps) + 0.5) / steps if kind == "integrated" else [1.0]
        gradient = torch.zeros_like(embedded, dtype=torch.float32)
        for scale in scales:
            point = (embedded * scale).requires_grad_()
            logits = self._logits.of_answers(inputs, read, point, answers)
            gradient += torch.autograd.grad(logits.sum(), point)[0]
        if kind == "one_hot":
            return (gradient @ self._gram_root).norm(dim=-1)
        return (gradient if kind == "embedding" else gradient * embedded).norm(dim=-1)

    @cached_property
    def _gram_root(self) -> Tensor:
        """A small matrix R that gives the norm of the gradient for a one-hot input.

        With embeddings E and embedding gradient g, that gradient is E g, which is as long as the
        vocabulary. If RR' = E'E, then g'R has the same norm and is only as long as an embedding.
        """
        blocks = (rows.float() for rows in self._embeddings.weight.split(8192))
        gram = torch.stack([(rows.T @ rows).double() for rows in blocks]).sum(0)
        values, vectors = torch.linalg.eigh(gram)
        return (vectors * values.clamp(min=0).sqrt()).float()
