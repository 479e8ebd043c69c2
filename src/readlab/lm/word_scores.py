"""From a model's predictions of tokens to the surprisal and entropy of words, in nats.

A word's surprisal is that of the text up to the word's end, less that up to its start. An edge
between words can lie a little way into a token: after its space (Pimentel and Meister 2024; Oh and
Schuler 2024), or within a token such as `).` that two words share. The text up to such an edge has
the summed probability of all tokens that begin in that way.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch

from readlab.lm.alignment import Encoded
from readlab.lm.predictions import Predictions, first_slots
from readlab.lm.vocabulary import Vocabulary

# Logits are processed this many rows at a time, so that they stay in the processor's cache.
CPU_ROWS = 8


@dataclass(frozen=True)
class WordScores:
    """For each word of a text. `erased` marks the words of which the tokenizer leaves nothing."""

    surprisal: np.ndarray
    entropy: np.ndarray
    erased: np.ndarray


class WordScorer:
    """Scores `texts`, in which `spaces` says of each word whether a space follows it."""

    def __init__(
        self, vocabulary: Vocabulary, texts: list[Encoded], spaces: list[list[bool]], correct: bool
    ) -> None:
        self._vocabulary, self._texts, self._spaces = vocabulary, texts, spaces
        self._correct = correct and vocabulary.marks_spaces
        self._firsts = first_slots(texts)
        self._tokens = np.concatenate([np.append(text.ids[text.own], 0) for text in texts])
        # Each slot has its token's surprisal and the entropy before it. `_boundary` has the
        # surprisal that a space comes next, and that none does.
        self._surprisal, self._entropy = np.full((2, len(self._tokens)), np.nan)
        self._boundary = np.zeros((len(self._tokens), 2))
        # Where two words share a token, this has the surprisal of the first word's part of it.
        self._parts: dict[int, dict[bytes, float]] = defaultdict(dict)
        self._edges = [self._find_edges(*pair) for pair in zip(texts, self._firsts, strict=False)]

    def scores(self, predictions: Iterable[Predictions]) -> list[WordScores]:
        sets = None
        for logits, rows, slots in predictions:
            if self._correct and sets is None:
                sets = torch.from_numpy(self._vocabulary.boundaries(logits.shape[1]))
                sets = sets.to(logits.device)
            step = CPU_ROWS if logits.is_cpu else len(logits)
            for start in range(0, len(logits), step):
                part = slice(*np.searchsorted(rows, [start, start + step]))
                self._record(logits[start : start + step], rows[part] - start, slots[part], sets)
        return [self._by_word(index) for index in range(len(self._texts))]

    def _find_edges(self, text: Encoded, first: int) -> tuple[np.ndarray, dict[int, bytes]]:
        """Where each word starts.

        The array has each word's first slot, and then the text's last slot. For a word that starts
        inside a token, the dictionary has the part of that token that precedes the word.
        """
        slots = first + np.searchsorted(text.word_of_token[text.own], np.arange(text.n_words + 1))
        inside = {}
        for word in np.flatnonzero(text.overhang).tolist():
            slot = int(slots[word]) - 1
            part = self._vocabulary.without_last(self._tokens[slot], text.overhang[word])
            if part := part if self._correct else part.rstrip():
                slots[word], inside[word] = slot, part
                self._parts[slot][part] = np.nan
        return slots, inside

    def _record(
        self, logits: torch.Tensor, rows: np.ndarray, slots: np.ndarray, sets: torch.Tensor | None
    ) -> None:
        log_p = logits.log_softmax(-1, dtype=torch.float32)
        p = log_p.exp()
        self._surprisal[slots] = -log_p[rows, self._tokens[slots]].cpu().numpy()
        if sets is not None:
            masses = torch.stack([p @ members for members in sets], dim=1)
            self._boundary[slots] = -masses.log().cpu().numpy()[rows]
        for row, slot in zip(rows.tolist(), slots.tolist(), strict=True):
            for part in self._parts.get(slot, ()):
                tokens = self._vocabulary.starting_with(part)
                alike = log_p[row, tokens[tokens < log_p.shape[1]]]
                self._parts[slot][part] = -float(alike.logsumexp(0))
        # A token with probability 0 gives 0 times infinity, which counts as 0.
        self._entropy[slots] = -p.mul_(log_p).nansum(-1).cpu().numpy()[rows]

    def _by_word(self, index: int) -> WordScores:
        first, (slots, inside) = self._firsts[index], self._edges[index]
        into_token = np.where([True, *self._spaces[index]], self._boundary[slots, 0], 0.0)
        if self._correct and not self._vocabulary.begins_with_space(self._tokens[first]):
            into_token[slots == first] = self._boundary[first, 1]
        for word, part in inside.items():
            into_token[word] = self._parts[slots[word]][part]
        erased = (np.diff(slots) == 0) & ~np.isin(np.arange(1, len(slots)), list(inside))
        # Only a text's first token can lack a prediction, and it must not spoil the later sums.
        tokens = self._surprisal[first : slots[-1]]
        up_to = np.append(0, np.nancumsum(tokens))[slots - first] + into_token
        missing = erased | np.isnan(self._entropy[slots[:-1]])
        # Rounding can make the surprisal of a nearly certain word negative.
        surprisal = np.diff(up_to).clip(min=0)
        return WordScores(
            np.where(missing, np.nan, surprisal),
            np.where(missing, np.nan, self._entropy[slots[:-1]]),
            erased,
        )
