"""Check the parameters against the prepared corpora, before any long work."""

import pandas as pd

from readlab.pipeline.config.checks import check_study
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.project import CHECKED, corpus_file, created, read_params
from readlab.pipeline.stages.corpus_files import prepared_corpus


def run() -> None:
    configuration = Configuration.checked(read_params())
    corpora = {name: prepared_corpus(name) for name in configuration.corpus}
    words = {name: pd.read_parquet(corpus_file(name, "words")) for name in corpora}
    check_study(configuration, corpora, words)
    created(CHECKED).write_bytes(b"The study is valid.\n")
