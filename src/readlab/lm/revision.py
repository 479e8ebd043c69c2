"""The exact version of a language model."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError

from readlab.errors import ReadlabError
from readlab.io.files import folder_digest


def exact_revision(name: str, revision: str | None = None) -> str:
    """The hub's commit for `revision` (by default the latest), or a folder's SHA-256."""
    if Path(name).is_dir():
        return folder_digest(Path(name))
    try:
        # The hub's cache keeps each file in a folder that is named for its commit.
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    except (HfHubHTTPError, EntryNotFoundError, HFValidationError) as error:
        raise ReadlabError(
            f"{name} is no folder, and Hugging Face gave no model of that name and revision. "
            "Check both, the connection and, for a gated model, your login."
        ) from error
