"""Logging runs to MLflow, each result once."""

import hashlib
import json
import logging
import os
import re
import time
from pathlib import Path

# MLflow reads these as it is imported.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from readlab.errors import ReadlabError
from readlab.pipeline.project import PARAMS
from readlab.pipeline.runs import Run

log = logging.getLogger(__name__)

DIGEST = "result_digest"
PARENT = "mlflow.parentRunId"


def log_runs(experiment: str, runs: list[Run], provenance: dict[str, str]) -> None:
    """Log the runs that the store lacks: the project's own, or that at MLFLOW_TRACKING_URI."""
    # Temporary and queued experiments run in a copy, and DVC_ROOT names the real project.
    root = Path(os.environ.get("DVC_ROOT", ".")).resolve()
    shared = os.environ.get("MLFLOW_TRACKING_URI")
    try:
        # Two processes that open a new store at once would race on its schema.
        with FileLock(root / "mlflow.db.lock"):
            client = MlflowClient(shared or f"sqlite:///{root / 'mlflow.db'}")
            artifacts = None if shared else (root / "mlruns").as_uri()
            store = _Store(client, _experiment_id(client, experiment, artifacts), provenance)
            logged = sum(map(store.add, runs))
    except MlflowException as error:
        # The address of a server may hold a password.
        cause = re.sub(r"://[^/@\s]*@", "://", error.message.splitlines()[0])
        raise ReadlabError(
            "MLflow did not take the runs. The results are kept, and the next `dvc repro` tries "
            f"again. The cause: {cause}"
        ) from error
    total = sum(1 + len(run.children) for run in runs)
    log.info("MLflow: logged %d runs; %d were there already.", logged, total - logged)


def _experiment_id(client: MlflowClient, name: str, artifacts: str | None) -> str:
    experiment = client.get_experiment_by_name(name)
    if experiment is None:
        return client.create_experiment(name, artifacts)
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return experiment.experiment_id


def _digest(run: Run) -> str:
    """Equal for two runs with the same settings, data and results."""
    contents = json.dumps([run.params, run.tags, run.metrics, run.tables], sort_keys=True)
    return hashlib.sha256(contents.encode()).hexdigest()


class _Store:
    def __init__(self, client: MlflowClient, experiment: str, provenance: dict[str, str]) -> None:
        self.client, self.experiment, self.provenance = client, experiment, provenance

    def add(self, run: Run) -> int:
        """Log what is new of a run and its children, and count it."""
        digests = {k: _digest(child) for k, child in run.children.items()}
        logged = 0
        # An earlier parent takes further widths, unless it has another result for one of ours.
        for parent in self._finished(DIGEST, _digest(run)):
            children = self._finished(PARENT, parent).values()
            there = {int(tags["k"]): tags[DIGEST] for tags in children}
            if all(digests[k] == there[k] for k in digests.keys() & there.keys()):
                break
        else:
            parent, there, logged = self._start(run, {}), {}, 1
            self.client.set_terminated(parent)
        for k in sorted(digests.keys() - there.keys()):
            child = self._start(run.children[k], {PARENT: parent, "k": str(k)})
            curves = {f"by_k/{name}": x for name, x in run.children[k].metrics.items()}
            self._log_metrics(parent, curves, step=k)
            self.client.set_terminated(child)
            logged += 1
        return logged

    def _finished(self, tag: str, value: str) -> dict[str, dict[str, str]]:
        """The tags of the finished runs with this one. What a killed process began is deleted."""
        finished = {}
        for run in self.client.search_runs([self.experiment], f"tags.`{tag}` = '{value}'"):
            if run.info.status == "FINISHED":
                finished[run.info.run_id] = run.data.tags
            else:
                self.client.delete_run(run.info.run_id)
        return finished

    def _start(self, run: Run, tags: dict[str, str]) -> str:
        tags = {**self.provenance, **run.tags, **tags, DIGEST: _digest(run)}
        run_id = self.client.create_run(self.experiment, tags=tags, run_name=run.name).info.run_id
        self.client.log_batch(run_id, params=[Param(k, str(v)) for k, v in run.params.items()])
        self._log_metrics(run_id, run.metrics, step=0)
        for path, text in run.tables.items():
            self.client.log_text(run_id, text, path)
        self.client.log_artifact(run_id, str(PARAMS))
        return run_id

    def _log_metrics(self, run_id: str, metrics: dict[str, float], step: int) -> None:
        now = int(time.time() * 1000)
        self.client.log_batch(run_id, [Metric(name, x, now, step) for name, x in metrics.items()])
