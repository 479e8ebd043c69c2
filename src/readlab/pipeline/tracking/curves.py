"""How a parent run shows the metrics of its children, each of which has one beam width k.

The parent has each metric as a curve, with k as the step. Wherever MLflow has room for one number,
it shows a curve's last point, and does not say which step that is. So every curve ends in a NaN,
which charts leave out. The values at the main width are listed under names that say so.
"""

import math
import re
from collections.abc import Collection

from readlab.pipeline.tracking import lookup, store  # isort: skip (it sets MLflow's environment)

from mlflow.entities import Metric

from readlab.pipeline.tracking.store import Run
from readlab.predictors.widths import main_width

NOTE = {
    "mlflow.note.content": "Each beam width k is a child of this run. The charts here have k as "
    "their step. A metric that depends on k is listed as NaN, unless its name says which k it is."
}
_FIRST_RELEASE_PREFIX = "by_k/"


def add_to_curves(
    client: store.MlflowClient,
    parent: Run,
    k: int,
    metrics: dict[str, float],
    widths: Collection[int],
    earlier: dict[int, Run],
) -> None:
    """Add the `metrics` at `k`, one of `widths`, to a parent that had the `earlier` children."""
    # Points of one step are ordered by time. With fixed times, logging again changes nothing.
    start, widest = parent.info.start_time, max([*widths, *earlier])
    points = [Metric(name, value, start, k) for name, value in metrics.items()]
    points += [Metric(name, math.nan, start + 1, widest) for name in metrics]
    if earlier and (end := max(earlier)) < widest:
        # The earlier NaN would break the line, unless its value is repeated after it.
        before = earlier[end].data.metrics
        points += [Metric(name, before[name], start + 2, end) for name in metrics if name in before]
    if k == main_width(widths):
        points += _labelled(metrics, k, start)
    client.log_batch(parent.info.run_id, points)


def own_metrics(run: Run, children: dict[int, Run]) -> dict[str, float]:
    """A run's metrics, without those that it has from its children."""
    theirs = _curves(run, children).union(*(child.data.metrics for child in children.values()))
    return {
        name: value
        for name, value in run.data.metrics.items()
        if re.sub(r" at k \d+$", "", name) not in theirs
    }


def end_old_curves(client: store.MlflowClient, experiment: str | None) -> int:
    """Mend the parents that releases before 0.3 logged, and count them. No value is removed."""
    runs, mended = lookup.finished_runs(client, experiment), 0
    for parent in runs:
        if "k" in parent.data.tags or not (children := lookup.children(runs, parent)):
            continue
        listed = parent.data.metrics
        if names := [name for name in _curves(parent, children) if not math.isnan(listed[name])]:
            k, run_id = main_width(children), parent.info.run_id
            shown = children[k].data.metrics
            points = _labelled(shown, k, parent.info.start_time)
            for name in names:
                history = client.get_metric_history(run_id, name)
                step, when = max((point.step, point.timestamp) for point in history)
                points.append(Metric(name, math.nan, when + 1, step))
            client.log_batch(run_id, points)
            for tag, note in NOTE.items():
                if parent.data.tags.get(tag, "").endswith("largest k. Each k is a child run."):
                    client.set_tag(run_id, tag, note)
            mended += 1
    return mended


def _curves(parent: Run, children: dict[int, Run]) -> set[str]:
    theirs = {name for child in children.values() for name in child.data.metrics}
    return {n for n in parent.data.metrics if n in theirs or n.startswith(_FIRST_RELEASE_PREFIX)}


def _labelled(metrics: dict[str, float], k: int, when: int) -> list[Metric]:
    return [Metric(f"{name} at k {k}", value, when, 0) for name, value in metrics.items()]
