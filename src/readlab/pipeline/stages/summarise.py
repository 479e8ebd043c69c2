"""Write the headline figures in the shapes that DVC shows well."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from readlab.pipeline import project
from readlab.pipeline.config.plan import models
from readlab.pipeline.stages.metric_files import corpus_counts
from readlab.pipeline.stages.model_results import failures, model_results
from readlab.predictors.widths import main_width

HEADLINES = Path("headlines")


def run() -> None:
    params = project.read_params()
    suffix = " (simulated)" * params["simulated"]
    # `dvc metrics show` has a row per file and a column per key, and cannot be transposed. A single
    # file would be one line, thousands of characters long. So each figure is a file, whose name
    # is its row's label.
    files: dict[str, dict[str, float]] = defaultdict(dict)
    points = []
    for corpus in params["corpus"]:
        name, readings = f"{corpus}/readings", corpus_counts(corpus)["readings"]
        files[name] = {f"corpus{suffix}": readings}
        points.append({"figure": name, "model": corpus, "value": readings})
    for model in models(params):
        label = (model.name if model.is_joint else model.variant) + suffix
        alarms = {"FAILED": len(failures([model])), "NOT CONVERGED": 0}
        for k, results in model_results(model).items():
            for name, value in results.headlines.items():
                points.append({"figure": name, "model": label, "k": k, "value": value})
                if k is None or k == main_width(model.widths):
                    files[name if k is None else f"{name} at k={k}"][label] = value
            alarms["NOT CONVERGED"] += len(results.not_converged)
        for name in [name for name, count in alarms.items() if count]:
            files[name][label] = alarms[name]
    for name, values in files.items():
        _write(HEADLINES / "figures" / f"{name}.json", json.dumps(values, indent=1))
    rows = ",\n".join(json.dumps({"k": None} | point) for point in points)
    _write(HEADLINES / "by_k.json", f"[\n{rows}\n]")
    _write(HEADLINES / "template.json", json.dumps(_plot(), indent=1))


def _write(path: Path, text: str) -> None:
    project.created(path).write_bytes(text.encode() + b"\n")


def _plot() -> dict[str, Any]:
    """A Vega-Lite template for `dvc plots`: a panel per figure, against k where it has one."""
    # Without a format, the axis of a constant 0.8 would say 1.
    value: dict[str, Any] = {
        "field": "value",
        "type": "quantitative",
        "title": None,
        "axis": {"format": ".6~g"},
    }
    shared = {
        "color": {"field": "model", "type": "nominal"},
        "shape": {"field": "rev", "type": "nominal"},
        "tooltip": [{"field": name} for name in ("rev", "model", "k", "value")],
    }
    curves = {
        "x": {"field": "k", "type": "quantitative"},
        "y": value | {"scale": {"zero": False}},
        "strokeDash": {"field": "rev", "type": "nominal"},
    }
    dots = {"x": value, "y": {"field": "model", "type": "nominal", "title": None}}

    def panels(rows: str, mark: dict[str, Any], encoding: dict[str, Any]) -> dict[str, Any]:
        header = {"labelLimit": 300}
        return {
            "transform": [{"filter": rows}],
            "facet": {"field": "figure", "type": "nominal", "title": None, "header": header},
            "columns": 4,
            "spec": {"mark": mark, "encoding": shared | encoding},
            "resolve": {"scale": {"x": "independent", "y": "independent"}},
        }

    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
        "data": {"values": "<DVC_METRIC_DATA>"},
        "config": {"view": {"continuousWidth": 220, "continuousHeight": 130}},
        "vconcat": [
            panels("isValid(datum.k)", {"type": "line", "point": True}, curves),
            panels("!isValid(datum.k)", {"type": "point"}, dots),
        ],
    }
