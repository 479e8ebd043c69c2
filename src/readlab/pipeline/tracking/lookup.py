"""Finding logged runs by what a user types."""

import json
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from readlab.errors import unknown
from readlab.pipeline.tracking import store
from readlab.pipeline.tracking.store import ALL_FIGURES, DIGEST, PARENT, Run

# As many characters of a run's id as are shown, and as are needed to name it.
SHORT_ID = 8


def finished_runs(client: store.MlflowClient, experiment: str | None = None) -> list[Run]:
    """readlab's finished runs, oldest first: those of one experiment, or of all."""
    known = {each.name: each.experiment_id for each in client.search_experiments()}
    if experiment is not None and experiment not in known:
        raise unknown("experiment", experiment, known)
    ids = list(known.values()) if experiment is None else [known[experiment]]
    runs = store.search(client, ids, "attributes.status = 'FINISHED'")
    return [run for run in runs if DIGEST in run.data.tags]


def matching(runs: list[Run], wanted: str) -> list[Run]:
    """The runs with this id or name. In a name, * matches any text."""
    pattern = wanted.replace("[", "[[]")
    found = [
        run
        for run in runs
        if (len(wanted) >= SHORT_ID and run.info.run_id.startswith(wanted))
        or fnmatchcase(run.info.run_name, pattern)
        or fnmatchcase(run.info.run_name, f"{pattern} (simulated)")
    ]
    if not found:
        raise unknown("finished run", wanted, [run.info.run_name for run in runs])
    return found


def children(runs: list[Run], parent: Run) -> dict[int, Run]:
    below = [run for run in runs if run.data.tags.get(PARENT) == parent.info.run_id]
    return {int(run.data.tags["k"]): run for run in below if "k" in run.data.tags}


def parent_of(runs: list[Run], child: Run) -> Run | None:
    return next((run for run in runs if run.info.run_id == child.data.tags.get(PARENT)), None)


def all_figures(client: store.MlflowClient, run: Run) -> dict[str, float]:
    """The run's own figures, those that are no headlines too."""
    if "family" not in run.data.tags:
        # Release 0.1 logged them all as metrics.
        return {name: x for name, x in run.data.metrics.items() if not name.startswith("by_k/")}
    with TemporaryDirectory() as folder:
        path = client.download_artifacts(run.info.run_id, ALL_FIGURES, folder)
        return json.loads(Path(path).read_bytes())
