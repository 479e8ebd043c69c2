"""Run the configured analyses on a corpus and one model's predictors, or all models'."""

import re
from collections import defaultdict

import pandas as pd
from pydantic import TypeAdapter

from readlab.analysis.kinds import AnyAnalysis
from readlab.analysis.running import run_analyses
from readlab.pipeline import project
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.stages.corpus_files import prepared_corpus
from readlab.pipeline.stages.metric_files import Metrics, width_label, write_metrics


def run(family: str, corpus: str, variant: str) -> None:
    params = project.read_params()
    analyses = TypeAdapter(dict[str, AnyAnalysis]).validate_python(
        params["analysis"][family][corpus]
    )
    context = TrackedCorpus.checked(params["corpus"][corpus]).controls.context
    folder = project.predictor_folder(family, variant, corpus)
    predictors = pd.read_parquet(folder / "predictors.parquet").drop(columns="word")

    tables = defaultdict(list)
    metrics: Metrics = defaultdict(dict)
    for name, k, result in run_analyses(analyses, prepared_corpus(corpus), predictors, context):
        labels: dict[str, str | int] = {"corpus": corpus}
        labels |= ({} if family == "joint" else {family: variant}) | ({"k": k} if k else {})
        details = {f"{name}.{detail}": table for detail, table in result.details.items()}
        for stem, table in ({name: result.table} | details).items():
            tables[stem].append(table.assign(**labels)[[*dict.fromkeys([*labels, *table.columns])]])
        for metric, value in result.metrics.items():
            metrics[width_label(k)][f"{name}/{_plain(metric)}"] = value
    for stem, parts in tables.items():
        path = project.created(folder / "tables" / f"{stem}.csv")
        pd.concat(parts).to_csv(path, index=False, float_format="%.10g", lineterminator="\n")
    write_metrics(project.metrics_file(family, variant, corpus), corpus, metrics)


def _plain(metric: str) -> str:
    """MLflow takes few characters in a name: (Intercept) becomes Intercept, and <5 becomes x3C5."""
    metric = re.sub(r"\b\(", "_", metric).replace("(", "").replace(")", "")
    return re.sub(r"[^\w./ -]|(?<=/)[./]", lambda odd: f"x{ord(odd[0]):X}", metric)
