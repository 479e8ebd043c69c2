"""List the training sentences that would let a parser see the stimuli."""

import logging

import pandas as pd

from readlab.corpus.leakage import find_leaks
from readlab.corpus.words import KEY
from readlab.pipeline import project
from readlab.pipeline.config.parser import ParserSettings
from readlab.pipeline.config.treebank import TreebankSettings
from readlab.pipeline.stages.metric_files import ANY_K, write_metrics
from readlab.pipeline.stages.model_input import shown_words

log = logging.getLogger(__name__)


def run(parser: str) -> None:
    params = project.read_params()
    settings = TreebankSettings.checked(params["treebank"])
    text = ParserSettings.checked(params["parser"][parser]).text
    tables = []
    for corpus in params["plan"]["parsed"]:
        words = shown_words(corpus, text)[[*KEY, "word"]]
        tables.append(words.assign(sentence_id=f"{corpus}/" + words["sentence_id"].astype("str")))
    stimuli = pd.concat(tables, ignore_index=True) if tables else None
    treebank = settings.read("train")
    leaks = find_leaks(treebank, stimuli, settings.withhold, settings.similarity)
    leaks.to_csv(project.created(project.withheld_file(parser)), index=False, lineterminator="\n")
    # Training depends on the ids alone, so a new stimulus that leaks nothing retrains nothing.
    project.write_withheld_ids(parser, leaks["sentence_id"].tolist())
    counts = {"withheld": len(leaks), "kept": len(treebank) - len(leaks)} | {
        f"withheld/{reason}": int((leaks["reason"] == reason).sum())
        for reason in ("document", "equal", "near")
    }
    path = project.metrics_file("parser", parser, "withheld")
    write_metrics(path, settings.name, {ANY_K: {**counts}})
    log.info("Withheld %d of %d training sentences.", len(leaks), len(treebank))
