"""List the training sentences that would let a parser see the stimuli."""

import json
import logging

import pandas as pd

from readlab.corpus.leakage import find_leaks, require_held_out
from readlab.corpus.words import KEY
from readlab.io.tables import write_table
from readlab.pipeline import project
from readlab.pipeline.stages.metric_files import ANY_K, write_metrics
from readlab.predictors.model_input import model_input
from readlab.predictors.treebank import TreebankSettings

log = logging.getLogger(__name__)


def run(parser: str) -> None:
    jobs = project.read_params()["jobs"]
    own = jobs["settings"]["parser"][parser]
    settings = TreebankSettings.checked(own["treebank"])
    require_held_out(settings.train, settings.test, settings.encoding)
    tables = []
    for corpus in jobs["train"][parser]["corpora"]:
        words = pd.read_parquet(project.corpus_file(corpus, "words"))
        words = model_input(words, own["text"])[[*KEY, "word"]]
        tables.append(words.assign(sentence_id=f"{corpus}/" + words["sentence_id"].astype("str")))
    stimuli = pd.concat(tables, ignore_index=True) if tables else None
    treebank = settings.read("train")
    leaks = find_leaks(treebank, stimuli, settings.withhold, settings.similarity)
    write_table(leaks, project.withheld_file(parser))
    # Training depends on the ids alone, so a new stimulus that leaks nothing retrains nothing.
    project.withheld_ids_file(parser).write_text(json.dumps(leaks["sentence_id"].tolist()))
    counts = {"withheld": len(leaks), "kept": len(treebank) - len(leaks)} | {
        f"withheld/{reason}": int((leaks["reason"] == reason).sum())
        for reason in ("document", "equal", "near")
    }
    path = project.metrics_file("parser", parser, "withheld")
    write_metrics(path, settings.name, {ANY_K: {**counts}})
    log.info("Withheld %d of %d training sentences.", len(leaks), len(treebank))
