"""Train a parser and its tagger on the treebank, less the withheld sentences."""

from readlab.parser.training import train
from readlab.pipeline.config.treebank import TreebankSettings
from readlab.pipeline.project import created, model_file, read_params, read_withheld_ids


def run(parser: str) -> None:
    params = read_params()
    settings = params["parser"][parser]
    treebank = TreebankSettings.checked(params["treebank"]).read("train")
    model = train(
        treebank.without(read_withheld_ids(parser)), settings["features"], settings["labelled"]
    )
    model.save(created(model_file(parser)))
