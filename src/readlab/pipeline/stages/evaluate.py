"""Score a parser on the treebank's test split at each beam width."""

from readlab.corpus.treebank import read_treebank
from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.pipeline import project
from readlab.pipeline.metrics import Metrics, width_label, write_metrics


def run(parser: str) -> None:
    params = project.read_params()
    model = load_model(project.model_file(parser))
    treebank = read_treebank(params["treebank"]["test"])
    metrics: Metrics = {}
    for k in params["beam"]["k"]:
        scores = evaluate(model, treebank, k, from_text=params["parser"][parser]["from_text"])
        metrics[width_label(k)] = {name: scores[name] for name in ("uas", "las") if name in scores}
    path = project.metrics_file("parser", parser, "accuracy")
    write_metrics(path, params["treebank"]["name"], metrics)
