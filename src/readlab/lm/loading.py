"""Loading a Hugging Face language model, masked or left-to-right, by name or from a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from readlab.errors import ReadlabError
from readlab.lm.revision import exact_revision, is_masked


@dataclass(frozen=True)
class LanguageModel:
    """A frozen network and its tokenizer. `revision` is an `exact_revision`."""

    name: str
    revision: str
    network: Any
    tokenizer: Any
    masked: bool

    @property
    def window(self) -> int:
        """The most tokens, special ones included, that the model takes at once."""
        config = self.network.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or 10**6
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
    options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        if getattr(config, "is_encoder_decoder", False):
            raise ValueError("it has an encoder and a decoder.")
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
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise ReadlabError(f"Cannot load {name} as a language model: {cause}") from error
    if report["missing_keys"]:
        raise ReadlabError(
            f"{name} was not saved as a language model: {min(report['missing_keys'])} and other "
            "weights would be random. Use the pretrained model that it was made from."
        )
    if not tokenizer.is_fast or (masked and tokenizer.mask_token_id is None):
        raise ReadlabError(f"The tokenizer of {name} lacks character offsets or a mask token.")
    network.config.use_cache = False
    network.eval().requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu")
    return LanguageModel(name, revision, network, tokenizer, masked)
