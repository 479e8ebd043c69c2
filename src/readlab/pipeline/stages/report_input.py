"""Finished results, arranged for the report. Only what the plan lists is read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from readlab.corpus.corpus import Corpus
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.files import read_text
from readlab.pipeline import project
from readlab.pipeline.config.plan import models
from readlab.pipeline.stages.corpus_files import prepared_corpus
from readlab.pipeline.stages.metric_files import ANY_K, corpus_counts, read_metrics, width_label
from readlab.pipeline.tracking.provenance import data_version, model_version
from readlab.report.papers import Paper
from readlab.report.study import Analysed, Study, Text
from readlab.report.widths import main_width

PUBLISHED = project.CONF / "published"
FONTS = project.CONF / "fonts"
_LIBRARIES = ["numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "torch"]
_LIBRARIES += ["transformers", "wordfreq", "matplotlib"]
# Columns of the analyses' tables that hold names, even ones that look like numbers.
_NAMES = ["corpus", "parser", "lm", "measure", "term", "predictor", "pair", "variant", "model"]
_NAMES += ["level", "x", "y", "value", "warnings", "dropped"]


def read_study(params: dict[str, Any]) -> Study:
    texts = {name: _text(params, name) for name in params["corpus"]}
    accuracy, withheld = [], []
    for parser in params["plan"]["parsers"]:
        scores = read_metrics(project.metrics_file("parser", parser, "accuracy"))
        labels = {"parser": parser, "treebank": params["treebank"].get("name", "treebank")}
        accuracy += [labels | {"k": k} | scores[width_label(k)] for k in params["beam"]["k"]]
        counts = read_metrics(project.metrics_file("parser", parser, "withheld"))[ANY_K]
        withheld.append(labels | {name.rpartition("/")[2]: n for name, n in counts.items()})
    return Study(
        configuration=params,
        texts=texts,
        analyses=[each for name in texts for each in _analyses(params, name, texts[name].corpus)],
        accuracy=pd.DataFrame(accuracy),
        withheld=pd.DataFrame(withheld),
        versions=pd.DataFrame(_versions(params), columns=["what", "name", "version"]),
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


def _text(params: dict[str, Any], corpus: str) -> Text:
    k = main_width(params["beam"]["k"])
    predictors = {
        (model.family, model.variant): pd.read_parquet(
            model.folder(corpus) / "predictors.parquet",
            filters=[("k", "==", k)] if model.widths else None,
        )
        for model in models(params)
        if model.family != "joint" and corpus in model.read
    }
    return Text(
        corpus=prepared_corpus(corpus),
        counts=corpus_counts(corpus),
        exclusions=_read(project.exclusions_file(corpus), _NAMES),
        predictors=predictors,
        trees={name: _trees(name, corpus, k) for family, name in predictors if family == "parser"},
    )


def _trees(parser: str, corpus: str, k: int) -> pd.DataFrame:
    # A study without a parser need not wait for numba.
    from readlab.parser.model import load_model
    from readlab.parser.predictors import parse_trees

    tokens = pd.read_parquet(project.predictor_folder("parser", parser, corpus) / "tokens.parquet")
    return parse_trees(load_model(project.model_file(parser)), tokens, k)


def _analyses(params: dict[str, Any], name: str, corpus: Corpus) -> Iterator[Analysed]:
    folders = defaultdict(list)
    for model in models(params):
        if name in model.analysed:
            folders[model.family].append(model.folder(name) / "tables")
    for family in folders:
        for analysis, settings in params["analysis"][family][name].items():
            parts, names = defaultdict(list), _text_columns(settings, corpus)
            for folder in folders[family]:
                for path in [folder / f"{analysis}.csv", *folder.glob(f"{analysis}.*.csv")]:
                    parts[path.stem.partition(".")[2]].append(_read(path, names))
            if family == "parser" and "k" not in parts[""][0]:
                # It reads nothing of a parser's, so it is the same for them all.
                parts.update({key: [each[0].drop(columns=family)] for key, each in parts.items()})
            tables = {key: pd.concat(each, ignore_index=True) for key, each in parts.items()}
            yield Analysed(family, name, analysis, settings, tables.pop(""), tables)


def _text_columns(settings: dict[str, Any], corpus: Corpus) -> list[str]:
    """The columns of an analysis's tables in which 007 or TRUE is text."""
    by = settings.get("by", [])
    copied = [
        "sentence_id",
        "word",
        *settings.get("show", []),
        *([by] if isinstance(by, str) else by),
    ]
    tables = (corpus.words, corpus.readings)
    texts = {plain(name) for t in tables for name in t.select_dtypes(exclude=["number", "bool"])}
    return [name for name in {*_NAMES, *copied} if name not in copied or plain(name) in texts]


def _read(path: Path, names: list[str]) -> pd.DataFrame:
    types: dict[Any, Any] = {"k": "Int64"} | dict.fromkeys(names, "str")
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])


def _versions(params: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for library in ["readlab", *_LIBRARIES]:
        yield "software", library, version(library)
    yield "data", "data/, by DVC's MD5", data_version()
    for parser in params["plan"]["parsers"]:
        yield "parser", f"{parser}, by its SHA-256", model_version(parser)
    for lm in params["plan"]["lms"]:
        model = params["lm"][lm]["model"]
        yield "language model", f"{lm}: {model}", project.revision_file(lm).read_text()
