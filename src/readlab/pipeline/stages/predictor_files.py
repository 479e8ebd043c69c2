"""The files in which the stages keep what a predictor is, and what it made of a corpus."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from readlab.pipeline.config.plan import Model
from readlab.pipeline.project import created, revision_file
from readlab.predictors.base import Column, Predictions


@dataclass(frozen=True)
class Record:
    """A predictor's `parameters`, `topics` and `citations`, as its methods of those names gave
    them, and the `version` that names it in a report."""

    parameters: dict[str, Any]
    topics: dict[str, str]
    citations: list[str]
    version: str


def write_record(group: str, name: str, record: Record) -> None:
    _write_json(revision_file(group, name).with_name("predictor.json"), asdict(record))


def read_record(model: Model) -> Record:
    path = revision_file(model.family, model.variant).with_name("predictor.json")
    return Record(**json.loads(path.read_bytes()))


def write_predictions(folder: Path, predictions: Predictions) -> None:
    predictions.table.to_parquet(created(folder / "predictors.parquet"), index=False)
    write_columns(folder / "details/columns.json", predictions.columns)
    _write_json(folder / "details/warnings.json", predictions.warnings)
    for name, table in predictions.details.items():
        table.to_parquet(folder / "details" / f"{name}.parquet", index=False)


def read_predictions(folder: Path, k: int | None = None) -> Predictions:
    """Those in a predictor's or the joint `folder`: at every beam width, or just at `k`."""
    columns = read_columns(folder / "details/columns.json")
    at_k = k is not None and any(column.by_width for column in columns.values())
    return Predictions(
        pd.read_parquet(folder / "predictors.parquet", filters=[("k", "==", k)] if at_k else None),
        columns,
        {path.stem: pd.read_parquet(path) for path in sorted(folder.glob("details/*.parquet"))},
        json.loads((folder / "details/warnings.json").read_bytes()),
    )


def write_columns(path: Path, columns: dict[str, Column]) -> None:
    _write_json(path, {name: column.model_dump() for name, column in columns.items()})


def read_columns(path: Path) -> dict[str, Column]:
    return {name: Column(**fields) for name, fields in json.loads(path.read_bytes()).items()}


def _write_json(path: Path, contents: object) -> None:
    created(path).write_bytes(json.dumps(contents, indent=1).encode() + b"\n")
