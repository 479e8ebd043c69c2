"""List the training sentences that would let a parser see the stimuli."""

import logging

import pandas as pd

from readlab.corpus.leakage import find_leaks
from readlab.corpus.treebank import read_treebank
from readlab.corpus.words import KEY
from readlab.pipeline import project
from readlab.pipeline.metrics import ANY_K, write_metrics

log = logging.getLogger(__name__)


def run() -> None:
    params = project.read_params()
    settings = params["treebank"]
    tables = []
    for corpus in params["plan"]["parsed"]:
        words = pd.read_parquet(project.corpus_file(corpus, "words"), columns=[*KEY, "word"])
        tables.append(words.assign(sentence_id=f"{corpus}/" + words["sentence_id"].astype("str")))
    stimuli = pd.concat(tables, ignore_index=True) if tables else None
    treebank = read_treebank(settings["train"])
    leaks = find_leaks(treebank, stimuli, settings["withhold"], settings["similarity"])
    leaks.to_csv(project.created(project.WITHHELD), index=False, lineterminator="\n")
    # Training depends on the ids alone, so a new stimulus that leaks nothing retrains nothing.
    project.write_withheld_ids(leaks["sentence_id"].tolist())
    counts = {"withheld": len(leaks), "kept": len(treebank) - len(leaks)} | {
        f"withheld/{reason}": int((leaks["reason"] == reason).sum())
        for reason in ("document", "equal", "near")
    }
    write_metrics(project.WITHHELD_COUNTS, settings["name"], {ANY_K: {**counts}})
    log.info("Withheld %d of %d training sentences.", len(leaks), len(treebank))
