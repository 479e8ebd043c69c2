"""Score a parser on the treebank's test split at each beam width."""

from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.pipeline import project
from readlab.pipeline.stages.metric_files import Metrics, width_label, write_metrics
from readlab.predictors.treebank import TreebankSettings

_KEPT = ["uas", "las", "tag_accuracy", "token_f1", "perplexity"]


def run(parser: str) -> None:
    own = project.read_params()["jobs"]["settings"]["parser"][parser]
    model = load_model(project.model_file(parser))
    settings = TreebankSettings.checked(own["treebank"])
    treebank = settings.read("test")
    metrics: Metrics = {}
    for k in own["beam"]["k"]:
        scores = evaluate(model, treebank, k, from_text=own["from_text"])
        metrics[width_label(k)] = {name: scores[name] for name in _KEPT if name in scores}
    path = project.metrics_file("parser", parser, "accuracy")
    write_metrics(path, settings.name, metrics)
