"""A grid of configurations, run on this machine or on a cluster.

Each job is `dvc repro` in a working copy. The copies share DVC's cache, so what one job has
computed, a later one finds there.
"""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from math import prod
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import composed
from readlab.pipeline.project import DATA, created
from readlab.pipeline.sweep.launchers import Launcher, choose_launcher
from readlab.pipeline.sweep.working_copy import make_copy, repro, repro_copy
from readlab.pipeline.tracking.provenance import provenance, recipe

log = logging.getLogger(__name__)

MOST_POINTS = 10_000
# DVC's library changes the umask as it opens a project, so two threads must not use it at once.
_ONE_COPY_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Job:
    root: Path
    recipe: Path
    params: dict[str, Any]
    folder: Path
    targets: list[str]

    @property
    def log(self) -> Path:
        return self.folder.with_suffix(".log")

    def __call__(self) -> Path | None:
        """The copy that holds the results, or None if the pipeline failed."""
        # When a killed job starts again, the DVC of its first attempt may still be writing.
        copy = Path(mkdtemp(dir=created(self.folder / "attempt").parent))
        with self.log.open("ab") as output:
            with _ONE_COPY_AT_A_TIME:
                make_copy(self.root, self.recipe, self.params, copy)
            succeeded = repro_copy(copy, *self.targets, output=output)
        shutil.rmtree(copy / DATA)
        return copy if succeeded else None


def sweep(overrides: list[str], at_once: int = 1) -> None:
    """Run and log every combination of `overrides`. Those of `hydra` set up the launcher."""
    hydras = [o for o in overrides if o.lstrip("+~").startswith(("hydra/", "hydra."))]
    points = _points([o for o in overrides if o not in hydras])
    launcher = choose_launcher(hydras, at_once)
    root = Path.cwd()
    if not repro(root, "--quiet", "data.dvc"):
        raise ReadlabError("DVC could not record the version of data/.")
    origin = provenance()
    scratch = Path(mkdtemp(prefix="sweep-", dir=created(root / ".dvc/tmp/sweep").parent))
    for path in recipe():
        shutil.copyfile(path, created(scratch / "recipe" / path))
    job = partial(Job, root, scratch / "recipe")

    # Jobs that ran at once would each train the same parser, so each model gets a job first.
    costly = {key: (p, target) for p in points.values() for key, target in _costly(p).items()}
    first = [job(p, scratch / f"model-{i}", [t]) for i, (p, t) in enumerate(costly.values())]
    rest = [job(p, scratch / f"point-{i}", ["report"]) for i, p in enumerate(points.values())]
    log.info("Jobs: %d for models, %d for configurations. Logs: %s", len(first), len(rest), scratch)
    # A model whose job fails here is tried again by each configuration that needs it.
    for _ in _copies(launcher, first, scratch / "models"):
        pass
    failed = []
    copies = _copies(launcher, rest, scratch / "points")
    for label, each, copy in zip(points, rest, copies, strict=True):
        if copy:
            # This process does the logging, since SQLite is not safe on a cluster's shared disk.
            _track(copy, root, origin | {"sweep": label})
        else:
            failed += [label, f"  {each.log}"]
    if failed:
        raise ReadlabError("\n  ".join(["These failed, and the others are logged:", *failed]))


def _copies(launcher: Launcher, jobs: list[Job], folder: Path) -> Iterator[Path | None]:
    """Each job's working copy, or None if it failed. It is deleted when the next is asked for."""
    for job, outcome in zip(jobs, launcher.run(jobs, folder), strict=True):
        if isinstance(outcome, Exception):
            with job.log.open("a", encoding="utf-8") as output:
                print(f"The job was killed or could not run: {outcome}", file=output)
        yield outcome if isinstance(outcome, Path) else None
        shutil.rmtree(job.folder, ignore_errors=True)


def _points(overrides: list[str]) -> dict[str, dict[str, Any]]:
    """The checked parameters of each combination, by its overrides."""
    from readlab.pipeline.config.schema import Configuration

    try:
        parsed = OverridesParser.create().parse_overrides(overrides)
        sweeps = [each.sweep_string_iterator() for each in parsed if each.is_sweep_override()]
        if prod(len(list(islice(values, MOST_POINTS + 1))) for values in sweeps) > MOST_POINTS:
            raise ReadlabError(f"A sweep can have at most {MOST_POINTS:,} configurations.")
        (combinations,) = BasicSweeper.split_arguments(parsed, None)
    except HydraException as error:
        raise ReadlabError(f"Cannot read the overrides: {error}") from error
    points = {" ".join(each): yaml.safe_load(composed(each)) for each in combinations}
    for params in points.values():
        Configuration.checked(params)
    return points


def _costly(params: dict[str, Any]) -> dict[str, str]:
    """The stages that train a parser or run a language model, by what they depend on."""

    def words(corpus: str) -> dict[str, Any]:
        settings = params["corpus"][corpus]
        return {key: x for key, x in settings.items() if key not in ("exclude", "controls")}

    plan, stages = params["plan"], []
    for name in plan["parsers"]:
        parser = params["parser"][name] | {"from_text": None}
        stages.append((f"train@{name}", parser, params["treebank"], [*map(words, plan["parsed"])]))
    for name, corpus in product(plan["lms"], plan["scored"]):
        stages.append((f"score@{corpus}-{name}", params["lm"][name], None, [words(corpus)]))
    return {json.dumps(stage, sort_keys=True): stage[0] for stage in stages}


def _track(copy: Path, root: Path, origin: dict[str, str]) -> None:
    from readlab.pipeline.stages.track import track

    with chdir(copy):
        track(root, origin)
