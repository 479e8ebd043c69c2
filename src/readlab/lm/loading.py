"""Loading a Hugging Face language model, masked or left-to-right, by name or from a folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

# Importing this leaves a reference to the importing function's variables in a circle. If that were
# left to the first load, its model would stay in memory.
import transformers.modeling_utils

from readlab.errors import ReadlabError
from readlab.lm.revision import exact_revision, is_masked
from readlab.lm.tokenizer import load_tokenizer


@dataclass(frozen=True)
class LanguageModel:
    """A frozen network and its tokenizer. `revision` is an `exact_revision`."""

    name: str
    revision: str
    network: Any
    tokenizer: Any
    masked: bool

    @property
    def vocabulary_size(self) -> int:
        """How many tokens have an embedding. The tokenizer may know more, or fewer."""
        return len(self.network.get_input_embeddings().weight)

    @property
    def window(self) -> int:
        """The most tokens, special ones included, that the model takes at once."""
        config = self.network.config.get_text_config()
        limits = (getattr(config, key, None) for key in ("max_position_embeddings", "max_seq_len"))
        positions = next(filter(None, limits), 10**6)
        # RoBERTa and its kin count positions from after the padding token's id.
        padding = getattr(getattr(self.network.base_model, "embeddings", None), "padding_idx", None)
        usable = positions if padding is None else positions - padding - 1
        return min(usable, self.tokenizer.model_max_length)


def load_language_model(
    name: str | Path,
    revision: str | None = None,
    precision: str = "float32",
    attention_weights: bool = True,
) -> LanguageModel:
    """The model at `revision` (a commit, tag or branch), on a CUDA device if there is one.

    No code from the model's repository runs. Without `attention_weights`, attention may be fused.
    """
    name = str(name)
    revision = exact_revision(name, revision)
    masked = is_masked(name, revision)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # For a model with only .bin weights, transformers would otherwise ask the hub to open a
    # request for conversion in that model's repository.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        if getattr(config, "is_encoder_decoder", False):
            raise ValueError("it has an encoder and a decoder.")
        tokenizer = load_tokenizer(name, **options)
        kind: Any = (
            transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        )
        # Only eager attention returns its weights, or caps its scores as Gemma 2 needs.
        eager = attention_weights or getattr(
            config.get_text_config(), "attn_logit_softcapping", None
        )
        network, report = kind.from_pretrained(
            name,
            dtype=getattr(torch, precision),
            attn_implementation="eager" if eager else None,
            output_loading_info=True,
            **options,
        )
    except Exception as error:
        # Damaged or unusual files raise errors of every kind, in several libraries.
        raise ReadlabError(
            f"Cannot load {name} as a language model: {first_line(error)}"
        ) from error
    if report["missing_keys"]:
        raise ReadlabError(
            f"{name} was not saved as a language model: {min(report['missing_keys'])} and other "
            "weights would be random. Use the pretrained model that it was made from."
        )
    network.config.use_cache = network.config.get_text_config().use_cache = False
    network.eval().requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu")
    model = LanguageModel(name, revision, network, tokenizer, masked)
    if masked and tokenizer.mask_token_id not in range(model.vocabulary_size):
        raise ReadlabError(f"{name} is a masked model, but has no mask token in its vocabulary.")
    if not masked and _sees_later_tokens(network):
        raise ReadlabError(f"{name} is neither a masked nor a left-to-right model.")
    return model


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def _sees_later_tokens(network: Any) -> bool:
    """Whether changing the second token changes the first position's logits, as in XLNet."""
    logits = network(torch.tensor([[4, 5], [4, 6]], device=network.device)).logits
    one, other = logits[:, 0].float()
    noise = max(1e-4, 4 * torch.finfo(network.dtype).eps)
    return bool((one - other).std() > noise * one.std())
