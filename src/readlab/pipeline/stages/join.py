"""Put every model's predictors for a corpus in one table, in columns such as saliency_bert."""

import pandas as pd

from readlab.analysis.base import ANY_WIDTH, LOOKS_AHEAD
from readlab.corpus.words import KEY
from readlab.io.tables import write_table
from readlab.pipeline import project
from readlab.pipeline.stages.corpus_files import prepared_words


def run(corpus: str) -> None:
    plan = project.read_params()["plan"]
    models = [("lm", lm) for lm in plan["lms"] if corpus in plan["scored"]]
    models += [("parser", parser) for parser in plan["parsers"] if corpus in plan["parsed"]]
    words = prepared_words(corpus)
    joined = words[[*KEY, "word"]]
    attrs: dict[str, list[str]] = {LOOKS_AHEAD: [], ANY_WIDTH: []}
    for family, name in models:
        table = pd.read_parquet(
            project.predictor_folder(family, name, corpus) / "predictors.parquet"
        )
        names = {c: f"{c}_{name}" for c in table.columns if c not in (*KEY, "word", "k")}
        attrs[LOOKS_AHEAD] += [names[column] for column in table.attrs[LOOKS_AHEAD]]
        attrs[ANY_WIDTH] += [] if "k" in table else names.values()
        # The first parser repeats the rows, once for each k.
        key = [*KEY, "k"] if "k" in joined else KEY
        table = table.drop(columns="word").rename(columns=names)
        joined = joined.merge(table, on=key, how="left", validate="one_to_many")
    joined.attrs = {LOOKS_AHEAD: attrs[LOOKS_AHEAD], ANY_WIDTH: attrs[ANY_WIDTH]}
    folder = project.predictor_folder("joint", project.ALL, corpus)
    joined.to_parquet(project.created(folder / "predictors.parquet"), index=False)
    everything = words.merge(joined.drop(columns="word"), on=KEY, validate="one_to_many")
    write_table(everything, folder / "words.csv")
