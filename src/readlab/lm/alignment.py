"""Which word each of a model's tokens belongs to, by character offsets."""

import logging
import unicodedata
from dataclasses import dataclass

import numpy as np
import regex

from readlab.errors import ReadlabError
from readlab.lm.loading import LanguageModel

log = logging.getLogger(__name__)

# Vowel signs and the like, which belong to a script. Accents are "inherited" marks.
_SIGN = regex.compile(r"[\p{Mark}--\p{Script=Inherited}]", regex.VERSION1)
MOST_UNKNOWN_WORDS = 0.5
MOST_STRIPPED_WORDS = 0.1


@dataclass(frozen=True)
class Encoded:
    """A sentence's token `ids`, and each token's word: its position, or -1 for a special token."""

    ids: np.ndarray
    word_of_token: np.ndarray
    n_words: int

    @property
    def own(self) -> np.ndarray:
        """The positions of the tokens that come from the text."""
        return np.flatnonzero(self.word_of_token >= 0)

    def sum_by_word(self, scores: np.ndarray) -> np.ndarray:
        """Token scores summed per word; missing for a word that the tokenizer erased."""
        words = self.word_of_token[self.own]
        sums = np.bincount(words, scores[self.own], self.n_words)
        return np.where(np.bincount(words, minlength=self.n_words) > 0, sums, np.nan)


def encode(model: LanguageModel, sentences: list[list[str]]) -> list[Encoded]:
    """Each sentence, its words joined by spaces. Text that the model cannot read is refused."""
    sentences = [[unicodedata.normalize("NFC", word) for word in words] for words in sentences]
    batch = model.tokenizer(
        [" ".join(words) for words in sentences],
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
        split_special_tokens=True,  # a word spelled [MASK] is text
    )
    encoded = []
    for words, ids, offsets, special in zip(
        sentences,
        batch["input_ids"],
        batch["offset_mapping"],
        batch["special_tokens_mask"],
        strict=True,
    ):
        # A token that starts at the space after a word belongs to the next word.
        word_ends = np.cumsum([len(word) + 1 for word in words]) - 1
        owners = np.searchsorted(word_ends[:-1], [start for start, _ in offsets], side="right")
        owners = np.where(special, -1, owners)
        start = model.tokenizer.bos_token_id
        # A left-to-right model predicts the first word from its beginning-of-text token.
        if not model.masked and start is not None and not any(special[:1]):
            ids, owners = [start, *ids], np.insert(owners, 0, -1)
        encoded.append(Encoded(np.array(ids), owners.astype(int), len(words)))
    _check_script(model, [word for words in sentences for word in words], encoded)
    return encoded


def _check_script(model: LanguageModel, words: list[str], encoded: list[Encoded]) -> None:
    remedy = "Choose a model that was trained on this language."
    unknown_id = model.tokenizer.unk_token_id
    unknown = sum(len(set(e.word_of_token[e.ids == unknown_id]) - {-1}) for e in encoded)
    if unknown > MOST_UNKNOWN_WORDS * len(words):
        raise ReadlabError(
            f"{model.name} cannot read this text: {unknown} of its {len(words)} words have "
            f"unknown tokens. {remedy}"
        )
    normalizer = model.tokenizer.backend_tokenizer.normalizer
    stripped = [
        word
        for word in (words if normalizer else [])
        if (signs := _SIGN.findall(word))
        and len(_SIGN.findall(normalizer.normalize_str(word))) < len(signs)
    ]
    if len(stripped) > MOST_STRIPPED_WORDS * len(words):
        raise ReadlabError(
            f"{model.name} cannot read this text: its tokenizer strips the vowel signs from "
            f"{len(stripped)} of {len(words)} words, such as {stripped[0]}. {remedy}"
        )
    if unknown or stripped:
        log.warning(
            "Of %d words, %d have tokens unknown to %s, and it strips signs from %d.",
            *(len(words), unknown, model.name, len(stripped)),
        )
