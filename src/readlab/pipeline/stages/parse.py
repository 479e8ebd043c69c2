"""Compute a parser's predictors for a corpus's words at each beam width."""

import pandas as pd

from readlab.corpus.words import KEY
from readlab.parser.model import load_model
from readlab.parser.predictors import Retrieval, gold_costs, parse
from readlab.pipeline import project


def run(corpus: str, parser: str) -> None:
    beam = project.read_params()["beam"]
    model = load_model(project.model_file(parser))
    folder = project.predictor_folder("parser", parser, corpus)
    words = pd.read_parquet(project.corpus_file(corpus, "words"), columns=[*KEY, "word"])
    tokens = pd.read_parquet(folder / "tokens.parquet")
    retrieval = Retrieval(**beam["retrieval"])
    predictors = pd.concat(
        parse(model, words, k, tokens=tokens, unit=beam["unit"], retrieval=retrieval).assign(k=k)
        for k in beam["k"]
    )
    gold = gold_costs(tokens).set_index(KEY).add_prefix("gold_")
    predictors.join(gold, on=KEY).to_parquet(folder / "predictors.parquet", index=False)
