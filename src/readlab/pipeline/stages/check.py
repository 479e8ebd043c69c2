"""Check the parameters against the prepared corpora, before any long work."""

from readlab.pipeline.checking import check_study
from readlab.pipeline.prepared import prepared_corpus
from readlab.pipeline.project import RESULTS, created, read_params
from readlab.pipeline.schema import Configuration


def run() -> None:
    configuration = Configuration.checked(read_params())
    check_study(configuration, {name: prepared_corpus(name) for name in configuration.corpus})
    created(RESULTS / "checked.txt").write_text("The study is valid.\n")
