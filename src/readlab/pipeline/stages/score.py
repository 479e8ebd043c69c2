"""Compute a language model's saliency and attention for a corpus's words."""

import pandas as pd

from readlab.corpus.words import KEY
from readlab.lm.importance import importance
from readlab.pipeline import project


def run(corpus: str, lm: str) -> None:
    settings = project.read_params()["lm"][lm] | {"revision": project.revision_file(lm).read_text()}
    words = pd.read_parquet(project.corpus_file(corpus, "words"), columns=[*KEY, "word"])
    folder = project.predictor_folder("lm", lm, corpus)
    checkpoint = folder / "checkpoint.sqlite"
    scores = importance(words, checkpoint=checkpoint, **settings)
    scores.to_parquet(folder / "predictors.parquet", index=False)
    checkpoint.unlink()
