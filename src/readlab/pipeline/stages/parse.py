"""Compute a parser's predictors for a corpus's words at each beam width."""

from functools import partial

import pandas as pd

from readlab.corpus.words import KEY
from readlab.parser.annotation import annotate
from readlab.parser.model import load_model
from readlab.parser.predictors import gold_costs, parse
from readlab.pipeline import project
from readlab.pipeline.config.beam import BeamSettings
from readlab.pipeline.config.parser import ParserSettings
from readlab.pipeline.stages.model_input import shown_words

FROM_FINISHED_TREES = ["integration", "storage", "gold_integration", "gold_storage"]


def run(corpus: str, parser: str) -> None:
    params = project.read_params()
    beam = BeamSettings.checked(params["beam"])
    text = ParserSettings.checked(params["parser"][parser]).text
    words = shown_words(corpus, text, params["treebank"].get("lowercase", False))[[*KEY, "word"]]
    model = load_model(project.model_file(parser))
    folder = project.predictor_folder("parser", parser, corpus)
    tokens = pd.read_parquet(folder / "tokens.parquet")
    tagged = annotate(model, words) if tokens["carried"].any() else None
    parsed = partial(parse, model, words, unit=beam.unit, retrieval=beam.retrieval)

    def at_width(k: int) -> pd.DataFrame:
        table = parsed(k, tokens=tokens)
        from_text = table if tagged is None else parsed(k, tokens=tagged)
        return table.assign(surprisal_from_text=from_text["surprisal"], k=k)

    gold = gold_costs(tokens).set_index(KEY).add_prefix("gold_")
    predictors = pd.concat(map(at_width, beam.k)).join(gold, on=KEY)
    every = predictors.columns.drop([*KEY, "word", "k"]).tolist()
    predictors.attrs = {"looks_ahead": FROM_FINISHED_TREES if model.parser.incremental else every}
    predictors.to_parquet(folder / "predictors.parquet", index=False)
