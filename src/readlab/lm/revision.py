"""What can be known of a language model without loading it: its exact version and its kind."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError

from readlab.errors import ReadlabError
from readlab.io.files import folder_digest

# The designs that transformers can load as masked models. Its own list cannot be read without
# importing torch, which takes seconds, so a test keeps this one equal to it.
_MASKED_DESIGNS = """
    albert bart bert big_bird camembert convbert data2vec-text deberta deberta-v2 distilbert electra
    ernie esm esmc eurobert flaubert fnet funnel gte ibert jina_embeddings_v3 layoutlm longformer
    luke mbart megatron-bert mobilebert modernbert modernvbert mpnet mra mvp neomme nomic_bert
    nystromformer perceiver reformer rembert roberta roberta-prelayernorm roc_bert roformer
    squeezebert tapas ultrabert ultravbert xlm xlm-roberta xlm-roberta-xl xmod yoso
"""


def exact_revision(name: str, revision: str | None = None) -> str:
    """The hub's commit for `revision` (by default the latest), or a folder's SHA-256."""
    if Path(name).is_dir():
        return folder_digest(Path(name))
    # The hub's cache keeps each file in a folder that is named for its commit.
    return _config_file(name, revision).parent.name


def is_masked(name: str, revision: str | None = None) -> bool:
    """Whether the model predicts a word from both sides, so that its surprisal looks ahead."""
    try:
        config = json.loads(_config_file(name, revision).read_bytes())
        design = config["model_type"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ReadlabError(
            f"Cannot load {name} as a language model: it has no config.json with a model_type. "
            "A model's folder is the one that `save_pretrained` wrote."
        ) from error
    # The name under which it was saved also tells of designs that are newer than the list.
    saved_as_masked = any(kind.endswith("MaskedLM") for kind in config.get("architectures") or [])
    return (design in _MASKED_DESIGNS.split() or saved_as_masked) and not config.get("is_decoder")


def _config_file(name: str, revision: str | None) -> Path:
    if Path(name).is_dir():
        return Path(name) / "config.json"
    try:
        return Path(hf_hub_download(name, "config.json", revision=revision))
    except (HfHubHTTPError, EntryNotFoundError, HFValidationError) as error:
        raise ReadlabError(
            f"{name} is no folder, and Hugging Face gave no model of that name and revision. "
            "Check both, the connection and, for a gated model, your login."
        ) from error
