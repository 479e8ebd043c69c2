"""Read a corpus into its two tables."""

from pathlib import Path

from readlab.corpus.named import read_corpus
from readlab.pipeline.project import corpus_file, created, read_params


def run(name: str) -> None:
    settings = read_params()["corpus"][name]
    corpus = read_corpus(settings["format"], Path(settings["folder"]))
    corpus.words.to_parquet(created(corpus_file(name, "words")), index=False)
    corpus.readings.to_parquet(corpus_file(name, "readings"), index=False)
