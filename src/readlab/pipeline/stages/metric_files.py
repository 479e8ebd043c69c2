"""The small JSON files of figures, for git, DVC and MLflow."""

import json
import math
from pathlib import Path

from readlab.pipeline.project import created, metrics_file

# The name of the figures that are the same for every beam width.
ANY_K = "any k"

Metrics = dict[str, dict[str, float]]


def width_label(k: int | None) -> str:
    return ANY_K if k is None else f"k={k}"


def write_metrics(path: Path, source: str, metrics: Metrics) -> None:
    """Figures by `width_label`, under the name of the data that they come from."""
    rounded = {
        label: {name: rounded_figure(x) for name, x in figures.items() if math.isfinite(x)}
        for label, figures in metrics.items()
    }
    created(path).write_text(json.dumps({source: rounded}, indent=1) + "\n")


def read_metrics(path: Path) -> Metrics:
    (metrics,) = json.loads(path.read_bytes()).values()
    return metrics


def corpus_counts(corpus: str) -> dict[str, int]:
    counts = read_metrics(metrics_file("corpus", corpus, "counts"))[ANY_K]
    return {what: int(count) for what, count in counts.items()}


def rounded_figure(figure: float) -> float:
    """To six digits, unless it is a count."""
    return float(figure if figure % 1 == 0 else f"{figure:.6g}")
