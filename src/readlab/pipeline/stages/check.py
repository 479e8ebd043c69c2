"""Check the parameters against the prepared corpora, before any long work."""

from readlab.pipeline.config.checks import check_study
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.project import CHECKED, created, read_params
from readlab.pipeline.stages.corpus_files import prepared_corpus


def run() -> None:
    configuration = Configuration.checked(read_params())
    check_study(configuration, {name: prepared_corpus(name) for name in configuration.corpus})
    created(CHECKED).write_bytes(b"The study is valid.\n")
