"""Loading a model's tokenizer, in a form that tells which characters each token stands for."""

from typing import Any

import transformers

_SAMPLE = "The old librarian's well-known café opened in 1987."


def load_tokenizer(name: str, **options: Any) -> Any:
    """The tokenizer of the model `name`, or a ValueError that says what is wrong with it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    # Where it finds no file that it can read, transformers makes up an empty tokenizer.
    if len(tokenizer) <= len(tokenizer.get_added_vocab()) + 1:
        raise ValueError("its tokenizer has no vocabulary. Save a tokenizer.json with the model.")
    if not tokenizer.is_fast and hasattr(tokenizer, "sp_model"):
        tokenizer = _with_offsets(tokenizer, name, options)
    if not tokenizer.is_fast:
        raise ValueError(
            "its tokenizer does not tell which characters a token stands for. "
            "Choose a model that has a tokenizer.json."
        )
    return tokenizer


def _with_offsets(tokenizer: Any, name: str, options: dict[str, Any]) -> Any:
    """A SentencePiece tokenizer, such as GPT-SW3's, rebuilt from its file so that it gives
    offsets. The original is returned if the two do not tokenize alike."""
    rebuilt = transformers.TokenizersBackend.from_pretrained(
        name, vocab_file=tokenizer.vocab_file, **tokenizer.special_tokens_map, **options
    )
    return rebuilt if rebuilt.encode(_SAMPLE) == tokenizer.encode(_SAMPLE) else tokenizer
