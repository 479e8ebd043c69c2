"""Score a parser on the treebank's test split at each beam width."""

from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.pipeline import project
from readlab.pipeline.config.treebank import TreebankSettings
from readlab.pipeline.stages.metric_files import Metrics, width_label, write_metrics

_KEPT = ["uas", "las", "tag_accuracy"]


def run(parser: str) -> None:
    params = project.read_params()
    model = load_model(project.model_file(parser))
    settings = TreebankSettings.checked(params["treebank"])
    treebank = settings.read("test")
    metrics: Metrics = {}
    for k in params["beam"]["k"]:
        scores = evaluate(model, treebank, k, from_text=params["parser"][parser]["from_text"])
        metrics[width_label(k)] = {name: scores[name] for name in _KEPT if name in scores}
    path = project.metrics_file("parser", parser, "accuracy")
    write_metrics(path, settings.name, metrics)
