"""Logging runs to MLflow, each result once."""

import csv
import io
import json
import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path, PurePosixPath
from textwrap import shorten

from readlab.pipeline.tracking import store  # isort: skip (it sets MLflow's environment)

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, Metric, Param
from mlflow.entities import Run as Logged

from readlab.pipeline.project import PARAMS
from readlab.pipeline.tracking.curves import NOTE, add_to_curves, end_old_curves
from readlab.pipeline.tracking.provenance import RECIPE, code_version, recipe
from readlab.pipeline.tracking.run_names import differences, full_name
from readlab.pipeline.tracking.runs import Run
from readlab.pipeline.tracking.store import ALL_FIGURES, DIGEST, PARENT

log = logging.getLogger(__name__)

_FAILURE = "MLflow did not take the runs. The results are kept, and running again logs them."
# On a shared server, an unfinished run that is younger than this may be a teammate's.
_PATIENCE_MS = 10 * 60 * 1000
# MLflow's limits: on the length of a parameter or a tag, such as the one that lists the tables.
_LONGEST_VALUE, _MOST_TABLES = 6000, 60
_CURVES_ENDED = "curves_end_in_nan"


def log_runs(root: Path, experiment: str, runs: list[Run], provenance: dict[str, str]) -> None:
    """Log what the store of the project in `root` lacks. The runs' files are in this folder."""
    with store.opened(root, _FAILURE, create=True) as client:
        tags = provenance | {"code_version": code_version()}
        target = _Experiment(client, experiment, store.local_artifacts(root), tags)
        logged = sum(map(target.add, runs))
    total = sum(1 + len(run.children) for run in runs)
    log.info("MLflow: logged %d runs; %d were there already.", logged, total - logged)


class _Experiment:
    def __init__(
        self, client: store.MlflowClient, name: str, artifacts: str | None, tags: dict[str, str]
    ) -> None:
        self.client, self.tags = client, tags
        found = client.get_experiment_by_name(name)
        self.id = found.experiment_id if found else client.create_experiment(name, artifacts)
        if found and found.lifecycle_stage == "deleted":
            client.restore_experiment(self.id)
        # Someone who pulls an upgraded project has their own old runs, and runs no upgrade.
        if not found or _CURVES_ENDED not in found.tags:
            end_old_curves(client, name)
            client.set_experiment_tag(self.id, _CURVES_ENDED, "true")
        newest = _now() - (0 if artifacts else _PATIENCE_MS)
        for run in self._search("attributes.status != 'FINISHED'"):
            if DIGEST in run.data.tags and (
                run.info.status == "FAILED" or run.info.start_time <= newest
            ):
                self._delete(run)

    def add(self, run: Run) -> int:
        """Log what is new of a run and its children, and count it."""
        digests = {k: child.digest() for k, child in run.children.items()}
        # An earlier parent takes further widths, unless it has another result for one of ours.
        agreeing = [
            (parent, there)
            for parent, there in self._deduplicate(run)
            if all(there[k].data.tags[DIGEST] == digests[k] for k in digests.keys() & there.keys())
        ]
        if agreeing:
            # The latest of those that have the most of our results.
            parent, there = max(reversed(agreeing), key=lambda x: len(digests.keys() & x[1].keys()))
            shared = digests.keys() & there.keys()
            for part, logged in [(run, parent), *((run.children[k], there[k]) for k in shared)]:
                if not self.client.list_artifacts(logged.info.run_id):
                    self._log_artifacts(logged.info.run_id, part)
            self._add_children(parent, run, there)
            return len(digests) - len(shared)
        with self._running(run, self._name(run), None, {}) as parent:
            self._add_children(parent, run, {})
        # A teammate may have logged the same at the same moment.
        self._deduplicate(run)
        return 1 + len(digests)

    def _deduplicate(self, run: Run) -> list[tuple[Logged, dict[int, Logged]]]:
        """Delete repeats of a run. Give those left, oldest first, with their children by k."""
        kept, seen = [], list[set[str]]()
        for parent in self._finished(DIGEST, run.digest()):
            children: dict[int, Logged] = {}
            for child in self._finished(PARENT, parent.info.run_id):
                # A run that someone has put below ours by hand has no digest.
                if DIGEST in child.data.tags:
                    first = children.setdefault(int(child.data.tags["k"]), child)
                    if first is not child and first.data.tags[DIGEST] == child.data.tags[DIGEST]:
                        self._delete(child)
            digests = {child.data.tags[DIGEST] for child in children.values()}
            if any(digests <= earlier for earlier in seen):
                self._delete(parent)
            else:
                kept.append((parent, children))
                seen.append(digests)
        return kept

    def _add_children(self, parent: Logged, run: Run, there: dict[int, Logged]) -> None:
        name = parent.info.run_name.removesuffix(" (simulated)")
        for k in sorted(run.children.keys() - there.keys()):
            # Deleting a parent in MLflow can leave its children.
            for twin in self._finished(DIGEST, run.children[k].digest()):
                if not self._search(f"attributes.run_id = '{twin.data.tags.get(PARENT)}'"):
                    self._delete(twin)
            tags = {PARENT: parent.info.run_id, "k": str(k)}
            with self._running(run.children[k], [name], k, tags):
                metrics = run.children[k].headlines
                add_to_curves(self.client, parent, k, metrics, run.children, there)

    def _name(self, run: Run) -> list[str]:
        """The parts of its name: its model, and how it differs from that model's first run."""
        condition = " and ".join(f"tags.{t} = '{run.tags[t]}'" for t in ("family", "variant"))
        earlier = [each for each in self._search(condition) if PARENT not in each.data.tags]
        parts = [run.name]
        if earlier:
            first = earlier[0].data
            ours = {"data": run.tags["data_version"]} | _params(run)
            theirs = {"data": first.tags["data_version"]} | first.params
            is_same_release = _release(first.tags) == _release(self.tags)
            parts += differences(ours, theirs, is_same_release)
            parts += [] if is_same_release else [f"readlab {_release(self.tags)}"]
        # Runs of release 0.1 have a name, but not those tags.
        taken = {each.info.run_name for each in self._search(f"run_name LIKE '{run.name}%'")}
        names = chain([parts], ([*parts, f"version {number}"] for number in count(2)))
        return next(name for name in names if full_name(name, run.simulated) not in taken)

    @contextmanager
    def _running(
        self, run: Run, name: list[str], k: int | None, tags: dict[str, str]
    ) -> Iterator[Logged]:
        """Log a run, which is finished only once the block is."""
        tags = self.tags | run.tags | tags | {DIGEST: run.digest()}
        tags |= _faults(run)
        if run.children:
            tags |= NOTE
        title = full_name(name, run.simulated, k)
        logged = self.client.create_run(self.id, tags=tags, run_name=title)
        run_id = logged.info.run_id
        try:
            self.client.log_batch(run_id, params=[Param(*each) for each in _params(run).items()])
            metrics = run.headlines.items()
            self.client.log_batch(run_id, [Metric(*each, _now(), 0) for each in metrics])
            self.client.log_inputs(run_id, [_dataset(c, *x) for c, x in run.corpora.items()])
            self._log_artifacts(run_id, run)
            yield logged
        except BaseException:
            # If the store itself failed, the run stays "running" until the next call deletes it.
            with suppress(Exception):
                self.client.set_terminated(run_id, "FAILED")
            raise
        self.client.set_terminated(run_id)

    def _log_artifacts(self, run_id: str, run: Run) -> None:
        for path, text in run.tables.items():
            self.client.log_text(run_id, text, path)
        for path in [path for path in run.tables if path.count(".") == 1][:_MOST_TABLES]:
            self.client.log_table(run_id, _table(run.tables[path]), path.replace(".csv", ".json"))
        self.client.log_dict(run_id, run.figures, ALL_FIGURES)
        files = run.files | {f"{RECIPE}/{path.as_posix()}": path for path in recipe()}
        for path, file in (files | {PARAMS.name: PARAMS}).items():
            folder = str(PurePosixPath(path).parent)
            self.client.log_artifact(run_id, str(file), None if folder == "." else folder)

    def _search(self, condition: str) -> list[Logged]:
        return store.search(self.client, [self.id], condition)

    def _finished(self, tag: str, value: str) -> list[Logged]:
        return self._search(f"tags.`{tag}` = '{value}' and attributes.status = 'FINISHED'")

    def _delete(self, run: Logged) -> None:
        for each in [*self._search(f"tags.`{PARENT}` = '{run.info.run_id}'"), run]:
            self.client.delete_run(each.info.run_id)


def _now() -> int:
    return int(time.time() * 1000)


def _release(tags: dict[str, str]) -> str:
    return tags["code_version"].split()[0]


def _faults(run: Run) -> dict[str, str]:
    found = defaultdict(list)
    for figure, marks in run.marks.items():
        for mark in marks:
            found[mark.replace(" ", "_")].append(figure)
    found["not_converged"] = run.not_converged
    return {tag: shorten(", ".join(names), _LONGEST_VALUE) for tag, names in found.items() if names}


def _params(run: Run) -> dict[str, str]:
    return {key: value[:_LONGEST_VALUE] for key, value in run.params.items()}


def _table(text: str) -> pd.DataFrame:
    """As text, since MLflow would round a p of 1e-12 to 0. The run's own labels go last."""
    header, *rows = csv.reader(io.StringIO(text))
    table = pd.DataFrame(rows, columns=header, dtype="string")
    return table[sorted(header, key=lambda name: name in ("corpus", "parser", "lm", "k"))]


def _dataset(corpus: str, digest: str, counts: dict[str, int]) -> DatasetInput:
    source = json.dumps({"uri": f"results/corpus/{corpus}"})
    profile = json.dumps({"num_rows": counts["readings"]} | counts)
    return DatasetInput(Dataset(corpus, digest, "local", source, profile=profile))
