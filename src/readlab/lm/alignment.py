"""Which word each of a model's tokens belongs to, by character offsets."""

import logging
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import regex

from readlab.corpus.display import spaces_after
from readlab.errors import ReadlabError
from readlab.lm.loading import LanguageModel

log = logging.getLogger(__name__)

# Marks that belong to one script, such as vowel signs. Accents, which scripts share, are left out.
_SIGN = regex.compile(r"[\p{Mark}--\p{Script=Inherited}]", regex.VERSION1)
MOST_UNKNOWN_WORDS = 0.5
MOST_STRIPPED_WORDS = 0.1


@dataclass(frozen=True)
class Encoded:
    """A sentence's token `ids`, and each token's word: its position, or -1 for a special token.

    A token that runs on into later words counts for the first. `overhang` has, for each word, how
    many characters such a token reaches past the word's start, and `share` the part of that
    token's characters that lie in the word.
    """

    ids: np.ndarray
    word_of_token: np.ndarray
    n_words: int
    overhang: np.ndarray
    share: np.ndarray

    @property
    def own(self) -> np.ndarray:
        """The positions of the tokens that come from the text."""
        return np.flatnonzero(self.word_of_token >= 0)

    def sum_by_word(self, scores: np.ndarray) -> np.ndarray:
        """Token scores summed per word. Words that share a token divide its score by their
        characters. A word that the tokenizer erased has a missing score."""
        words, scores = self.word_of_token[self.own], scores[self.own]
        sums = np.bincount(words, scores, self.n_words)
        for word in np.flatnonzero(self.share):
            token = np.searchsorted(words, word) - 1
            sums[word] += self.share[word] * scores[token]
            sums[words[token]] -= self.share[word] * scores[token]
        has_tokens = (np.bincount(words, minlength=self.n_words) > 0) | (self.share > 0)
        return np.where(has_tokens, sums, np.nan)


def row_spaces(words: pd.DataFrame, spacing: str) -> np.ndarray:
    """For each row, whether the model reads a space after it."""
    return np.ones(len(words), dtype=bool) if spacing == "always" else spaces_after(words)


def encode(
    model: LanguageModel, sentences: list[list[str]], spaces: list[list[bool]] | None = None
) -> list[Encoded]:
    """Each sentence, with a space after each word but the last, or only where `spaces` says.

    Text that the model cannot read is refused.
    """
    sentences = [[unicodedata.normalize("NFC", word) for word in words] for words in sentences]
    spaces = spaces or [[True] * len(words) for words in sentences]
    gaps = [[*after[:-1], False] for after in spaces]
    texts = [
        "".join(word + " " * gap for word, gap in zip(words, after, strict=True))
        for words, after in zip(sentences, gaps, strict=True)
    ]
    start, size = model.tokenizer.bos_token_id, model.vocabulary_size
    encoded = []
    for words, after, tokens in zip(sentences, gaps, _tokenize(model, texts), strict=True):
        ids, starts, ends, special = tokens.T
        lengths = np.array([len(word) for word in words])
        word_ends = np.cumsum(lengths + after) - after
        # A token that starts at the space after a word belongs to the next word.
        owners = np.where(special, -1, np.searchsorted(word_ends[:-1], starts, side="right"))
        reach = np.zeros(len(words) + 1, dtype=int)
        np.maximum.at(reach, owners + 1, np.where(special, 0, ends))
        overhang = (np.maximum.accumulate(reach)[:-1] - (word_ends - lengths)).clip(min=0)
        share = np.zeros(len(words))
        for word in np.flatnonzero(overhang):
            token = np.flatnonzero((owners >= 0) & (owners < word))[-1]
            first = max(starts[token], word_ends[owners[token]] - lengths[owners[token]])
            share[word] = min(overhang[word], lengths[word]) / (ends[token] - first)
        # A left-to-right model predicts the first word from its beginning-of-text token.
        if not model.masked and start in range(size) and not any(special[:1]):
            ids, owners = np.insert(ids, 0, start), np.insert(owners, 0, -1)
        encoded.append(Encoded(ids.copy(), owners, len(words), overhang, share))
    _check_script(model, [word for words in sentences for word in words], encoded)
    return encoded


def _tokenize(model: LanguageModel, texts: list[str]) -> Iterator[np.ndarray]:
    """For each text, a row for each token: its id, start, end, and whether the tokenizer added it.

    A word that is spelled like a special token, such as [MASK], is read as ordinary text.
    """
    tokenizer = model.tokenizer
    batch = tokenizer(texts, split_special_tokens=True)
    size = model.vocabulary_size
    names = dict(zip(tokenizer.all_special_ids, tokenizer.all_special_tokens, strict=True))
    for text, found in zip(texts, batch.encodings, strict=True):
        rows = []
        for token, (start, end), added in zip(
            found.ids, found.offsets, found.special_tokens_mask, strict=True
        ):
            ids = [token]
            # A unigram tokenizer still picks the special token, so the word is cut in two.
            if not added and (name := text[start:end].strip()) == names.get(token):
                pieces = map(tokenizer.backend_tokenizer.model.tokenize, (name[:1], name[1:]))
                ids = [piece.id for piece in chain.from_iterable(pieces)]
            if max(ids) >= size:
                # A start token can be in the tokenizer without having been in the model's training.
                if added and not model.masked:
                    continue
                raise ReadlabError(
                    f"{model.name} has no embedding for its tokenizer's token "
                    f"{tokenizer.convert_ids_to_tokens(max(ids))!r}. Save the model with the "
                    "tokenizer that it was trained with."
                )
            rows += [(each, start, end, added) for each in ids]
        yield np.array(rows, dtype=int).reshape(-1, 4)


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
