"""Put every predictor's columns for a corpus in one table, under names such as saliency_bert."""

from typing import Any

import pandas as pd

from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.tables import write_table
from readlab.pipeline import project
from readlab.pipeline.config.plan import joint_name, predictors
from readlab.pipeline.stages.corpus_files import prepared_words
from readlab.pipeline.stages.predictor_files import read_predictions, write_predictions
from readlab.predictors.base import Column, Predictions


def run(corpus: str) -> None:
    words = prepared_words(corpus)
    joint = joined_predictions(project.read_params(), corpus, words)
    folder = project.predictor_folder(project.JOINT, project.ALL, corpus)
    write_predictions(folder, joint)
    write_table(words.merge(joint.table, on=KEY, validate="one_to_many"), folder / "words.csv")


def joined_predictions(
    params: dict[str, Any], corpus: str, words: pd.DataFrame, k: int | None = None
) -> Predictions:
    """The predictions of all that read the corpus: at every beam width, or just at `k`."""
    table, columns, warnings = words[KEY], dict[str, Column](), []
    for model in [model for model in predictors(params) if corpus in model.read]:
        own = read_predictions(model.folder(corpus), k)
        names = {column: joint_name(column, model.variant) for column in own.columns}
        for name in set(map(plain, names.values())).intersection(map(plain, columns)):
            raise ReadlabError(f"Two predictors give a column {name!r}. Rename one of them.")
        columns |= {names[name]: column for name, column in own.columns.items()}
        warnings += [f"{model.variant}: {warning}" for warning in own.warnings]
        # The first predictor with beam widths repeats the rows, once for each k.
        key = [*KEY, "k"] if "k" in table and "k" in own.table else KEY
        table = table.merge(own.table.rename(columns=names), on=key, how="left")
    return Predictions(table, columns, warnings=warnings)
