"""A prepared corpus, as the analyses read it."""

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.pipeline.project import corpus_file
from readlab.pipeline.stages.predictor_files import read_columns
from readlab.predictors.base import Column


def prepared_words(corpus: str) -> pd.DataFrame:
    """The words, with their controls."""
    words, controls = (pd.read_parquet(corpus_file(corpus, t)) for t in ("words", "controls"))
    return words.assign(**{name: controls[name] for name in controls.columns if name not in words})


def prepared_corpus(corpus: str) -> Corpus:
    return Corpus(prepared_words(corpus), pd.read_parquet(corpus_file(corpus, "readings")))


def control_columns(corpus: str) -> dict[str, Column]:
    """What the controls among the `prepared_words` declare."""
    return read_columns(corpus_file(corpus, "controls").with_suffix(".json"))
