"""Record a language model's exact version, so that other weights mean other scores."""

from readlab.lm.revision import exact_revision
from readlab.pipeline.project import created, read_params, revision_file


def run(lm: str) -> None:
    settings = read_params()["lm"][lm]
    revision = exact_revision(settings["model"], settings.get("revision"))
    created(revision_file(lm)).write_text(revision)
