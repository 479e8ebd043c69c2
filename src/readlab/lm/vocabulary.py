"""How a model's tokens are spelled: which end a word, and which share a beginning."""

import re
from bisect import bisect_left
from functools import cached_property
from typing import Any

import numpy as np
from transformers.convert_slow_tokenizer import bytes_to_unicode

from readlab.lm.loading import LanguageModel

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")


class Vocabulary:
    """Tokens are compared as UTF-8 bytes, since one can hold part of a character."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    @cached_property
    def spellings(self) -> dict[int, bytes]:
        """Each token's text, with a real space wherever the tokenizer marks a word's beginning."""
        tokenizer = self._model.tokenizer
        backend = tokenizer.backend_tokenizer
        byte_level = "ByteLevel" in f"{backend.pre_tokenizer!r} {backend.decoder!r}"
        to_latin_1 = {ord(shown): byte for byte, shown in bytes_to_unicode().items()}
        goes_on = getattr(backend.model, "continuing_subword_prefix", None)
        ends = getattr(backend.model, "end_of_word_suffix", None) or ""
        added = tokenizer.get_added_vocab()

        def spell(token: str) -> bytes:
            if byte_level and token not in added:
                return token.translate(to_latin_1).encode("latin-1", "replace")
            if byte := _BYTE_TOKEN.fullmatch(token):
                return bytes.fromhex(byte[1])
            if goes_on:
                token = token.removeprefix(goes_on) if token.startswith(goes_on) else f" {token}"
            return token.removesuffix(ends).replace("▁", " ").encode()

        return {index: spell(token) for token, index in tokenizer.get_vocab().items()}

    @cached_property
    def marks_spaces(self) -> bool:
        """Whether tokens mark a word's beginning. If not, no boundary correction is needed."""
        return any(spelling.startswith(b" ") for spelling in self.spellings.values())

    def begins_with_space(self, token: int) -> bool:
        return self.spellings[token][:4].decode(errors="replace")[:1].isspace()

    def boundaries(self, size: int) -> np.ndarray:
        """Two rows over `size` logits: the tokens that can follow a whole word, and those that can
        begin a text with no space before it. The end of the text is among both."""
        tokenizer, network = self._model.tokenizer, self._model.network
        known = np.array([index for index in self.spellings if index < size])
        spaced = np.array([self.begins_with_space(index) for index in known.tolist()])
        sets = np.zeros((2, size), dtype=np.float32)
        sets[:, known] = spaced, ~spaced
        for source in (tokenizer, getattr(network, "generation_config", None)):
            ends: Any = getattr(source, "eos_token_id", None)
            sets[:, [end for end in np.ravel(ends) if end is not None and 0 <= end < size]] = 1
        return sets

    def without_last(self, token: int, characters: int) -> bytes:
        """The token's spelling less its last `characters`; empty if it does not spell them out."""
        spelling = self.spellings[token]
        starts = [index for index, byte in enumerate(spelling) if not 0x80 <= byte < 0xC0]
        if token == self._model.tokenizer.unk_token_id or characters > len(starts):
            return b""
        return spelling[: starts[-characters]]

    def starting_with(self, prefix: bytes) -> np.ndarray:
        spellings, tokens = self._sorted
        # No UTF-8 text has the byte FF, so it sorts after every spelling with this prefix.
        return tokens[bisect_left(spellings, prefix) : bisect_left(spellings, prefix + b"\xff")]

    @cached_property
    def _sorted(self) -> tuple[list[bytes], np.ndarray]:
        tokens = sorted(self.spellings, key=self.spellings.__getitem__)
        return [self.spellings[token] for token in tokens], np.array(tokens)
