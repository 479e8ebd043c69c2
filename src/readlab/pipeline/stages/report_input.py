"""Finished results, arranged for the report. Only what the jobs list is read."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import pandas as pd
import yaml

from readlab.analysis.kinds import as_analysis
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.files import read_text
from readlab.io.tables import read_own_csv
from readlab.pipeline import project
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.config.plan import Model, models, predictors
from readlab.pipeline.stages.analysis_files import read_outcomes
from readlab.pipeline.stages.corpus_files import control_columns, prepared_corpus
from readlab.pipeline.stages.metric_files import ANY_K, corpus_counts, read_metrics, width_label
from readlab.pipeline.stages.predictor_files import read_columns, read_predictions, read_record
from readlab.pipeline.tracking.provenance import data_version
from readlab.predictors.base import Predictions
from readlab.predictors.widths import main_width
from readlab.report.papers import Paper
from readlab.report.study import Analysed, Study, Text, owner_column

PUBLISHED = project.CONF / "published"
FONTS = project.CONF / "fonts"
_LIBRARIES = ["numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "torch"]
_LIBRARIES += ["transformers", "wordfreq", "matplotlib"]


def read_study(params: dict[str, Any]) -> Study:
    every = predictors(params)
    records = {model.name: read_record(model) for model in every}
    topics = {key: words for each in records.values() for key, words in each.topics.items()}
    for name, settings in params["corpus"].items():
        topics[f"corpus {settings.get('format', name)}"] = f"the corpus {name}"
        topics |= TrackedCorpus.checked(settings).controls.topics()
    versions = [("software", library, version(library)) for library in ["readlab", *_LIBRARIES]]
    versions.append(("data", "data/, by DVC's MD5", data_version()))
    for name, record in records.items():
        made_from = "".join(f", with {words}" for words in record.topics.values() if words)
        versions.append(("predictor", name + made_from, record.version or "none"))
    trained = [model for model in every if model.trained]
    return Study(
        configuration={key: value for key, value in params.items() if key != "jobs"},
        texts={name: _text(name, every) for name in params["corpus"]},
        analyses=[each for name in params["corpus"] for each in _analyses(params, name)],
        accuracy=pd.DataFrame(row for model in trained for row in _accuracy(model)),
        withheld=pd.DataFrame(map(_withheld, trained)),
        versions=pd.DataFrame(versions, columns=["what", "name", "version"]),
        topics=topics,
        citations=[citation for record in records.values() for citation in record.citations],
        widths=sorted({k for model in every for k in model.widths}),
        fonts=sorted(FONTS.glob("[!.]*.[oOtT][tT][fFcC]")),
    )


def read_papers() -> dict[str, Paper]:
    papers = {}
    for path in sorted(PUBLISHED.glob("[!.]*.y*ml")):
        try:
            contents = yaml.safe_load(read_text(path))
        except yaml.YAMLError as error:
            raise ReadlabError(f"Cannot read {path}: {error}") from error
        papers[re.sub(r"\W", "_", path.stem)] = Paper.checked(contents, str(path))
    return papers


def _training_labels(model: Model) -> dict[str, str]:
    (treebank,) = json.loads(model.own_metrics()["accuracy"].read_bytes())
    return {"parser": model.variant, "treebank": treebank}


def _accuracy(model: Model) -> Iterator[dict[str, Any]]:
    scores = read_metrics(model.own_metrics()["accuracy"])
    return (_training_labels(model) | {"k": k} | scores[width_label(k)] for k in model.widths)


def _withheld(model: Model) -> dict[str, Any]:
    counts = read_metrics(model.own_metrics()["withheld"])[ANY_K]
    return _training_labels(model) | {name.rpartition("/")[2]: n for name, n in counts.items()}


def _text(name: str, every: list[Model]) -> Text:
    corpus = prepared_corpus(name)
    predictions = {
        model.name: read_predictions(
            model.folder(name), main_width(model.widths) if model.widths else None
        )
        for model in every
        if name in model.read
    }
    if controls := control_columns(name):
        predictions["controls"] = Predictions(corpus.words[[*KEY, *controls]], controls)
    exclusions = read_own_csv(project.exclusions_file(name), text=["corpus"])
    return Text(corpus, corpus_counts(name), exclusions, predictions)


def _analyses(params: dict[str, Any], corpus: str) -> Iterator[Analysed]:
    groups = defaultdict(list)
    for model in models(params):
        if corpus in model.analysed:
            groups[model.family].append(model)
    for group, members in groups.items():
        folders = {"" if m.is_joint else m.variant: m.folder(corpus) for m in members}
        outcomes = {variant: read_outcomes(folder) for variant, folder in folders.items()}
        columns = {
            v: read_columns(folder / "details/columns.json") for v, folder in folders.items()
        }
        for name, settings in params["analysis"][group][corpus].items():
            analysis, own = as_analysis(settings), outcomes
            if not any(analysis.reads_among(each) for each in columns.values()):
                # It reads nothing of these predictors', so it is the same for them all.
                own = {"": next(iter(outcomes.values()))}
            parts = defaultdict(list)
            for variant, each in own.items():
                for key, table in each.shared(name).items():
                    unneeded = [] if variant else [owner_column(group)]
                    parts[key].append(table.drop(columns=unneeded, errors="ignore"))
            tables = {key: pd.concat(each, ignore_index=True) for key, each in parts.items()}
            yield Analysed(
                group,
                corpus,
                name,
                analysis,
                tables.pop("", pd.DataFrame()),
                tables,
                columns,
                failures={
                    v: each.failures[name] for v, each in own.items() if name in each.failures
                },
                withheld=sum(each.stored[name]["withheld"] for each in own.values()),
            )
