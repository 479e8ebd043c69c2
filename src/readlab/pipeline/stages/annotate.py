"""Tokenise and annotate a corpus's words, from the withheld sentences and by the tagger."""

import pandas as pd

from readlab.corpus.treebank import read_treebank
from readlab.parser.annotation import annotate
from readlab.parser.model import load_model
from readlab.pipeline import project


def run(corpus: str, parser: str) -> None:
    params = project.read_params()
    source = None
    if not params["parser"][parser]["from_text"] and (withheld := project.read_withheld_ids()):
        source = read_treebank(params["treebank"]["train"]).only(withheld)
    words = pd.read_parquet(project.corpus_file(corpus, "words"))
    tokens = annotate(load_model(project.model_file(parser)), words, source)
    folder = project.predictor_folder("parser", parser, corpus)
    tokens.to_parquet(project.created(folder / "tokens.parquet"), index=False)
