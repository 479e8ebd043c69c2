"""A grid of configurations, run on this machine or on a cluster.

Each job is `dvc repro` in a working copy. The copies share DVC's cache, so what one job has
computed, a later one finds there.
"""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import prod
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from readlab.errors import ReadlabError
from readlab.own_code import own_files
from readlab.pipeline.config.composition import composed
from readlab.pipeline.config.plan import models, predictors, settings_of
from readlab.pipeline.config.revisions import pin_revisions
from readlab.pipeline.project import DATA, created, read_params
from readlab.pipeline.sweep.launchers import Launcher, choose_launcher
from readlab.pipeline.sweep.working_copy import inside, make_copy, record_data, repro_copy
from readlab.pipeline.tracking.provenance import provenance, recipe
from readlab.pipeline.upgrade.stored_params import Params, without_jobs

log = logging.getLogger(__name__)

MOST_POINTS = 10_000
# DVC's library changes the umask as it opens a project, so two threads must not use it at once.
_ONE_COPY_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Job:
    root: Path
    recipe: Path
    params: Params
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
    log.info("The sweep starts from the settings in conf/.%s", _other_settings_in_force())
    record_data()
    for params in points.values():
        pin_revisions(params)
    root, origin = Path.cwd(), provenance()
    scratch = Path(mkdtemp(prefix="sweep-", dir=created(root / ".dvc/tmp/sweep").parent))
    log.info("It has %d configurations. Logs: %s", len(points), scratch)
    # An override may name a function that the present settings do not, so all of src/ goes along.
    for path in {*recipe(), *own_files()}:
        shutil.copyfile(path, created(scratch / "recipe" / path))
    job = partial(Job, root, scratch / "recipe")

    # Jobs that ran at once would each train the same parser, so shared work gets its jobs first.
    for stage in ("train", "predict") if launcher.is_parallel else ():
        shared = enumerate(_shared_work(points.values(), stage))
        first = [job(params, scratch / f"{stage}-{i}", [target]) for i, (params, target) in shared]
        # If one fails here, each configuration that needs it tries again and reports the fault.
        for _ in _copies(launcher, first, scratch / stage):
            pass
    rest = [job(p, scratch / f"point-{i}", ["report"]) for i, p in enumerate(points.values())]
    failed = []
    copies = _copies(launcher, rest, scratch / "points")
    for label, each, copy in zip(points, rest, copies, strict=True):
        # This process does the logging, since SQLite is not safe on a cluster's shared disk.
        faults = _track(copy, root, origin | {"sweep": label}) if copy else [str(each.log)]
        if faults:
            failed += [label, *(f"  {fault}" for fault in faults)]
    if failed:
        raise ReadlabError("\n  ".join(["These failed, and all else is logged:", *failed]))


def _other_settings_in_force() -> str:
    if without_jobs(read_params()) == without_jobs(yaml.safe_load(composed())):
        return ""
    return " Those in params.yaml are DIFFERENT, and stay in force for the project itself."


def _copies(launcher: Launcher, jobs: list[Job], folder: Path) -> Iterator[Path | None]:
    """Each job's working copy, or None if it failed. It is deleted when the next is asked for."""
    for job, outcome in zip(jobs, launcher.run(jobs, folder), strict=True):
        if isinstance(outcome, Exception):
            with job.log.open("a", encoding="utf-8") as output:
                print(f"The job was killed or could not run: {outcome}", file=output)
        yield outcome if isinstance(outcome, Path) else None
        shutil.rmtree(job.folder, ignore_errors=True)


def _points(overrides: list[str]) -> dict[str, Params]:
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


def _shared_work(points: Iterable[Params], stage: str) -> list[tuple[Params, str]]:
    """The jobs of a stage that several points have in common, each with one of those points.

    Taking two jobs for one, or one for two, costs time but changes no result.
    """
    unread = {"exclude", "controls"} | ({"beam", "from_text"} if stage == "train" else set())
    users = defaultdict(list)
    for params in points:
        for model in predictors(params):
            if stage == "train":
                jobs = {model.variant: model.read} if model.trained else {}
            else:
                jobs = {f"{model.key}-{corpus}": [corpus] for corpus in model.read}
            for key, corpora in jobs.items():
                blocks = [settings_of(params, model), *(params["corpus"][c] for c in corpora)]
                inputs = [{k: x for k, x in block.items() if k not in unread} for block in blocks]
                users[key, repr(inputs)].append((params, f"{stage}@{key}"))
    return [same[0] for same in users.values() if len(same) > 1]


def _track(copy: Path, root: Path, origin: dict[str, str]) -> list[str]:
    """Log a copy's results, and give the messages of the analyses that failed there."""
    from readlab.pipeline.stages.model_results import failures
    from readlab.pipeline.stages.track import track

    with inside(copy):
        track(root, origin)
        return [f"{key}: {fault}" for key, fault in failures(models(read_params())).items()]
