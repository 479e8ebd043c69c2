"""Run the configured analyses on a corpus and one model's predictors."""

import re
from collections import defaultdict

import pandas as pd
from pydantic import TypeAdapter

from readlab.analysis.kinds import AnyAnalysis
from readlab.analysis.sweep import sweep
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.pipeline import project
from readlab.pipeline.metrics import Metrics, width_label, write_metrics


def run(family: str, corpus: str, variant: str) -> None:
    settings = project.read_params()["analysis"][family][corpus]
    analyses = TypeAdapter(dict[str, AnyAnalysis]).validate_python(settings)
    words, readings = (
        pd.read_parquet(project.corpus_file(corpus, t)) for t in ("words", "readings")
    )
    folder = project.predictor_folder(family, variant, corpus)
    predictors = _predictors(family, corpus, variant)

    tables = defaultdict(list)
    metrics: Metrics = defaultdict(dict)
    for name, k, result in sweep(analyses, Corpus(words, readings), predictors):
        labels = {"corpus": corpus, family: variant} | ({} if k is None else {"k": k})
        table = result.table.assign(**labels)
        tables[name].append(table[[*labels, *result.table.columns]])
        for metric, value in result.metrics.items():
            metrics[width_label(k)][f"{name}/{_plain(metric)}"] = value
    for name, parts in tables.items():
        path = project.created(folder / "tables" / f"{name}.csv")
        pd.concat(parts).to_csv(path, index=False, float_format="%.10g", lineterminator="\n")
    write_metrics(project.metrics_file(family, variant, corpus), corpus, metrics)


def _predictors(family: str, corpus: str, variant: str) -> pd.DataFrame:
    """One model's columns; or, for a contrast, every language model's, as in saliency_bert."""
    if family != "contrast":
        folder = project.predictor_folder(family, variant, corpus)
        return pd.read_parquet(folder / "predictors.parquet").drop(columns="word")
    each = [
        _predictors("lm", corpus, lm).set_index(KEY).add_suffix(f"_{lm}")
        for lm in project.read_params()["plan"]["lms"]
    ]
    return pd.concat(each, axis="columns").reset_index()


def _plain(metric: str) -> str:
    """MLflow takes few characters in a name: (Intercept) becomes Intercept, and <5 becomes x3C5."""
    metric = re.sub(r"\b\(", "_", metric).replace("(", "").replace(")", "")
    return re.sub(r"[^\w./ -]|(?<=/)[./]", lambda odd: f"x{ord(odd[0]):X}", metric)
