"""Loading a Hugging Face masked language model, by name or from a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from readlab.errors import ReadlabError
from readlab.lm.revision import exact_revision


@dataclass(frozen=True)
class MaskedModel:
    """A frozen float32 network and its tokenizer. `revision` is an `exact_revision`."""

    name: str
    revision: str
    network: Any
    tokenizer: Any

    @property
    def window(self) -> int:
        """The most tokens, special ones included, that the model takes at once."""
        positions = getattr(self.network.config, "max_position_embeddings", None) or 10**6
        # RoBERTa and its kin count positions from after the padding token's id.
        padding = getattr(getattr(self.network.base_model, "embeddings", None), "padding_idx", None)
        usable = positions if padding is None else positions - padding - 1
        return min(usable, self.tokenizer.model_max_length)


def load_masked_model(name: str | Path, revision: str | None = None) -> MaskedModel:
    """The model at `revision` (a commit, tag or branch). No code from its repository runs."""
    name = str(name)
    revision = exact_revision(name, revision)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    try:
        # Only eager attention returns its weights.
        network, report = transformers.AutoModelForMaskedLM.from_pretrained(
            name,
            dtype=torch.float32,
            attn_implementation="eager",
            output_loading_info=True,
            **options,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ReadlabError(f"Cannot load {name} as a masked language model: {cause}") from error
    if report["missing_keys"]:
        raise ReadlabError(
            f"{name} was not saved as a masked language model: {min(report['missing_keys'])} and "
            "other weights would be random. Use the pretrained model that it was made from."
        )
    if tokenizer.mask_token_id is None or not tokenizer.is_fast:
        raise ReadlabError(f"{name} needs a tokenizer with a mask token and character offsets.")
    network.eval().requires_grad_(False)
    return MaskedModel(name, revision, network, tokenizer)
