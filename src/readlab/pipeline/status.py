"""Whether a project's results are those of its present settings, data and code."""

from typing import Any

from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import settings_in_force
from readlab.pipeline.config.links import refuse_links
from readlab.pipeline.project import code_file
from readlab.pipeline.stages.fingerprints import fingerprints


def current_settings() -> tuple[dict[str, Any], str]:
    """`settings_in_force`, if the results are up to date with them."""
    refuse_links()
    params, origin = settings_in_force()
    with Repo() as repo:
        if outdated := repo.status().keys() - {"code", "track"}:
            raise ReadlabError(f"The results are outdated ({min(outdated)}). Run `dvc repro`.")
    for name, fingerprint in fingerprints(params).items():
        recorded = code_file(name)
        if not recorded.is_file() or recorded.read_text() != fingerprint:
            raise ReadlabError(
                f"The results are outdated: readlab, the code in src/ or a model's revision has "
                f"changed since ({name}). Run `dvc repro`."
            )
    return params, origin
