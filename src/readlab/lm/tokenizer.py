"""Loading a model's tokenizer, in a form that tells which characters each token stands for."""

from pathlib import Path
from typing import Any

import transformers
from google.protobuf.message import DecodeError
from transformers.convert_slow_tokenizer import SentencePieceExtractor

_UNIGRAM = 1  # SentencePiece's number for this algorithm
_SAMPLE = "The old librarian's well-known café opened in 1987."


def load_tokenizer(name: str, **options: Any) -> Any:
    """The tokenizer of the model `name`, or a ValueError that says what is wrong with it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    # Where it finds no file that it can read, transformers makes up an empty tokenizer.
    if len(tokenizer) <= len(tokenizer.get_added_vocab()) + 1:
        raise ValueError("its tokenizer has no vocabulary. Save a tokenizer.json with the model.")
    if tokenizer.is_fast and _misreads_unigram_file(tokenizer):
        return _from_sentencepiece_file(tokenizer, name, options)
    # Some tokenizers, such as GPT-SW3's, give offsets only when they are rebuilt from their file.
    if not tokenizer.is_fast and hasattr(tokenizer, "sp_model"):
        rebuilt = _from_sentencepiece_file(tokenizer, name, options)
        if rebuilt.encode(_SAMPLE) == tokenizer.encode(_SAMPLE):
            return rebuilt
    if not tokenizer.is_fast:
        raise ValueError(
            "its tokenizer does not tell which characters a token stands for. "
            "Choose a model that has a tokenizer.json."
        )
    return tokenizer


def _misreads_unigram_file(tokenizer: Any) -> bool:
    """Whether a unigram SentencePiece file was read as byte pairs, as Llama's tokenizer reads any
    file. Words would then be cut into other tokens than the model was trained on."""
    file = Path(getattr(tokenizer, "vocab_file", None) or "")
    if file.suffix != ".model" or type(tokenizer.backend_tokenizer.model).__name__ != "BPE":
        return False
    try:
        return bool(SentencePieceExtractor(str(file)).proto.trainer_spec.model_type == _UNIGRAM)
    except (OSError, DecodeError):  # Files of tiktoken have the same ending.
        return False


def _from_sentencepiece_file(tokenizer: Any, name: str, options: dict[str, Any]) -> Any:
    return transformers.TokenizersBackend.from_pretrained(
        name, vocab_file=tokenizer.vocab_file, **tokenizer.special_tokens_map, **options
    )
