"""Compute a predictor's columns for a corpus's words."""

import logging
from dataclasses import replace
from logging.handlers import BufferingHandler

import pandas as pd

from readlab.errors import ReadlabError
from readlab.pipeline import project
from readlab.pipeline.stages.predictor_files import write_predictions
from readlab.predictors.function import make_predictor


def run(group: str, name: str, corpus: str) -> None:
    settings = project.read_params()["jobs"]["settings"][group][name]
    version = project.revision_file(group, name).read_text(encoding="utf-8")
    predictor = make_predictor(settings, f"{group}.{name}").at_version(version)
    words = pd.read_parquet(project.corpus_file(corpus, "words"))
    folder = project.predictor_folder(group, name, corpus)
    checkpoint = folder / "checkpoint.sqlite"
    # A warning must reach the report too, since a stage that comes from the cache prints nothing.
    logged = BufferingHandler(capacity=1_000_000)
    logged.setLevel(logging.WARNING)
    logging.getLogger("readlab").addHandler(logged)
    try:
        predictions = predictor.predictions(words, checkpoint)
    except ReadlabError as error:
        raise ReadlabError(f"{group}.{name}, on the corpus {corpus}: {error}") from error
    warnings = [*predictions.warnings, *(record.getMessage() for record in logged.buffer)]
    write_predictions(folder, replace(predictions, warnings=list(dict.fromkeys(warnings))))
    checkpoint.unlink(missing_ok=True)
