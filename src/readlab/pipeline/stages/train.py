"""Train a parser and its tagger on the treebank, less the withheld sentences."""

from readlab.corpus.treebank import read_treebank
from readlab.parser.training import train
from readlab.pipeline.project import created, model_file, read_params, read_withheld_ids


def run(parser: str) -> None:
    params = read_params()
    settings = params["parser"][parser]
    treebank = read_treebank(params["treebank"]["train"]).without(read_withheld_ids())
    train(treebank, settings["features"], settings["labelled"]).save(created(model_file(parser)))
