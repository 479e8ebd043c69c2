"""Run the configured analyses on a corpus and one model's predictors."""

import re
from collections import defaultdict

import pandas as pd
from pydantic import TypeAdapter

from readlab.analysis.kinds import AnyAnalysis
from readlab.analysis.sweep import sweep
from readlab.corpus.corpus import Corpus
from readlab.pipeline import project


def run(family: str, corpus: str, variant: str) -> None:
    settings = project.read_params()["analysis"][family][corpus]
    analyses = TypeAdapter(dict[str, AnyAnalysis]).validate_python(settings)
    words, readings = (
        pd.read_parquet(project.corpus_file(corpus, t)) for t in ("words", "readings")
    )
    folder = project.predictor_folder(family, variant, corpus)
    predictors = pd.read_parquet(folder / "predictors.parquet").drop(columns="word")

    tables = defaultdict(list)
    metrics: project.Metrics = defaultdict(dict)
    for name, k, result in sweep(analyses, Corpus(words, readings), predictors):
        labels = {"corpus": corpus, family: variant} | ({} if k is None else {"k": k})
        table = result.table.assign(**labels)
        tables[name].append(table[[*labels, *result.table.columns]])
        for metric, value in result.metrics.items():
            metrics[project.width_label(k)][f"{name}/{_plain(metric)}"] = value
    for name, parts in tables.items():
        path = project.created(folder / "tables" / f"{name}.csv")
        pd.concat(parts).to_csv(path, index=False, float_format="%.10g", lineterminator="\n")
    project.write_metrics(project.metrics_file(family, variant, corpus), corpus, metrics)


def _plain(metric: str) -> str:
    """MLflow takes few characters in a name, so (Intercept) becomes Intercept."""
    return "/".join(re.sub(r"[^\w.-]+", "_", part).strip("_") for part in metric.split("/"))
