"""Tokenise and annotate a corpus's words, from the withheld sentences and by the tagger."""

from readlab.parser.annotation import annotate
from readlab.parser.model import load_model
from readlab.pipeline import project
from readlab.pipeline.config.parser import ParserSettings
from readlab.pipeline.config.treebank import TreebankSettings
from readlab.pipeline.stages.model_input import shown_words


def run(corpus: str, parser: str) -> None:
    params = project.read_params()
    settings = ParserSettings.checked(params["parser"][parser])
    treebank = TreebankSettings.checked(params["treebank"])
    source = None
    if not settings.from_text and (withheld := project.read_withheld_ids(parser)):
        source = treebank.read("train").only(withheld)
    words = shown_words(corpus, settings.text, treebank.lowercase)
    tokens = annotate(load_model(project.model_file(parser)), words, source)
    folder = project.predictor_folder("parser", parser, corpus)
    tokens.to_parquet(project.created(folder / "tokens.parquet"), index=False)
