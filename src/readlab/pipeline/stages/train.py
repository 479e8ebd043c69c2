"""Train a parser and its tagger on the treebank, less the withheld sentences."""

import json

from readlab.parser.training import train
from readlab.pipeline.project import created, model_file, read_params, withheld_ids_file
from readlab.predictors.treebank import TreebankSettings


def run(parser: str) -> None:
    own = read_params()["jobs"]["settings"]["parser"][parser]
    treebank = TreebankSettings.checked(own["treebank"]).read("train")
    kept = treebank.without(json.loads(withheld_ids_file(parser).read_bytes()))
    train(kept, own["features"], own["labelled"]).save(created(model_file(parser)))
