"""The files in which the stage `analyse` keeps what came of each analysis.

In a predictor's folder, tables/ has every table whole, as CSV for the user. analyses/ has what may
be shared: the tables without rows about single readers, as Parquet, and outcomes.json.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from readlab.analysis.base import NOT_CONVERGED, Result
from readlab.analysis.running import Outcome
from readlab.io.tables import csv_text, write_table
from readlab.pipeline.project import created
from readlab.pipeline.stages.metric_files import rounded_figure

_DIGITS = "%.10g"


@dataclass
class Outcomes:
    """The analyses of one corpus with one predictor, or with all. Dictionaries by k have what
    depends on no beam width under None.

    Attributes:
        figures: By k, every metric.
        headlines: By k, the metrics by which runs are compared.
        marks: By k, what is amiss with the fit behind a headline.
        not_converged: By k, the fits that did not converge.
        notes: Lines to print with the headlines, by analysis.
        failures: The message of each analysis that failed.
        stored: What outcomes.json has about each analysis.
    """

    folder: Path
    stored: dict[str, dict[str, Any]]
    figures: dict[int | None, dict[str, float]] = field(default_factory=dict)
    headlines: dict[int | None, dict[str, float]] = field(default_factory=dict)
    marks: dict[int | None, dict[str, list[str]]] = field(default_factory=dict)
    not_converged: dict[int | None, list[str]] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def shared(self, analysis: str) -> dict[str, pd.DataFrame]:
        """The tables of an analysis that may be shared. Its main one has the empty name."""
        return {
            name: pd.read_parquet(self.folder / "analyses" / f"{_stem(analysis, name)}.parquet")
            for name in self.stored[analysis]["tables"]
        }

    def tables(self) -> dict[int | None, dict[str, str]]:
        """By k, the file name and the CSV text of each table that may be shared."""
        texts: dict[int | None, dict[str, str]] = defaultdict(dict)
        for analysis, stored in self.stored.items():
            for name, table in self.shared(analysis).items():
                parts = {k: table[table["k"] == k] for k in stored["widths"]}
                for k, rows in (parts or {None: table}).items():
                    texts[k][f"{_stem(analysis, name)}.csv"] = csv_text(rows, _DIGITS)
        return dict(texts)


def write_outcomes(folder: Path, outcomes: Iterable[Outcome], labels: dict[str, str]) -> None:
    """`labels` become the first columns of every table."""
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    stored = {}
    for outcome in (_unless_taken(each, labels) for each in outcomes):
        whole = _stacked({part.k: part.result for part in outcome.parts}, labels)
        shared = _stacked({part.k: part.public for part in outcome.parts}, labels)
        for name in whole:
            stem = _stem(outcome.name, name)
            write_table(whole[name], folder / "tables" / f"{stem}.csv", _DIGITS)
            shared[name].to_parquet(created(folder / "analyses" / f"{stem}.parquet"), index=False)
        stored[outcome.name] = {
            "failure": outcome.failure,
            "tables": list(whole),
            "widths": [part.k for part in outcome.parts if part.k is not None],
            "withheld": sum(len(whole[name]) - len(shared[name]) for name in whole),
            "notes": outcome.notes,
            "metrics": [
                [
                    part.k,
                    _plain(each.name),
                    rounded_figure(float(each.value)),
                    each.headline,
                    each.marks,
                ]
                for part in outcome.parts
                for each in part.metrics
                if pd.notna(each.value) and math.isfinite(each.value)
            ],
        }
    created(folder / "analyses/outcomes.json").write_bytes(json.dumps(stored).encode() + b"\n")


def read_outcomes(folder: Path) -> Outcomes:
    found = Outcomes(folder, json.loads((folder / "analyses/outcomes.json").read_bytes()))
    for analysis, stored in found.stored.items():
        found.notes[analysis] = stored["notes"]
        if stored["failure"] is not None:
            found.failures[analysis] = stored["failure"]
        for k, metric, value, headline, marks in stored["metrics"]:
            name = f"{analysis}/{metric}"
            found.figures.setdefault(k, {})[name] = value
            if headline:
                found.headlines.setdefault(k, {})[name] = value
            if headline and marks:
                found.marks.setdefault(k, {})[name] = marks
            # A metric's name starts with its measure, and that names the fit.
            fit = "/".join(name.split("/")[:-1][:2])
            if NOT_CONVERGED in marks and fit not in found.not_converged.setdefault(k, []):
                found.not_converged[k].append(fit)
    return found


def _unless_taken(outcome: Outcome, labels: dict[str, str]) -> Outcome:
    """The outcome, or a failure if a label would overwrite one of its own columns."""
    tables = [
        t for part in outcome.parts for t in (part.result.table, *part.result.details.values())
    ]
    for name in [name for name in labels if any(name in table for table in tables)]:
        failure = (
            f"Its result has a column `{name}`, and here that name says whose results a row "
            "holds. Rename the column, or move the analysis to `analysis.joint`."
        )
        return Outcome(outcome.name, failure=failure)
    return outcome


def _stem(analysis: str, table: str) -> str:
    return f"{analysis}.{table}" if table else analysis


def _stacked(results: dict[int | None, Result], labels: dict[str, str]) -> dict[str, pd.DataFrame]:
    """Each table, with the rows of every k under each other."""
    parts = defaultdict(list)
    for k, result in results.items():
        first: dict[str, Any] = labels | ({} if k is None else {"k": k})
        for name, table in ({"": result.table} | result.details).items():
            parts[name].append(table.assign(**first)[[*dict.fromkeys([*first, *table.columns])]])
    return {name: _storable(pd.concat(each, ignore_index=True)) for name, each in parts.items()}


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """Parquet takes one type for a column, so a mixture becomes text."""
    table = table.infer_objects()
    mixed = [
        name
        for name, kind in table.dtypes.items()
        if kind == "object" or isinstance(kind, pd.CategoricalDtype | pd.IntervalDtype)
    ]
    return table.astype(
        {name: "boolean" if infer_dtype(table[name]) == "boolean" else "str" for name in mixed}
    )


def _plain(metric: str) -> str:
    """MLflow takes few characters in a name: (Intercept) becomes Intercept, and <5 becomes x3C5."""
    metric = re.sub(r"\b\(", "_", metric).replace("(", "").replace(")", "")
    return re.sub(r"[^\w./ -]|(?<![^/])[./]", lambda odd: f"x{ord(odd[0]):X}", metric)
