"""Running jobs on this machine, on Slurm or on Ray, as Hydra's `hydra/launcher` settings say.

Hydra's own launchers give up at the first job that is killed, while the others are still running.
So they provide only the settings, and each job's outcome is collected here.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize
from hydra.errors import HydraException
from omegaconf import OmegaConf

from readlab.errors import ReadlabError, unknown

Job = Callable[[], Path | None]
# What a job returned, or the error with which it was lost.
Outcome = Path | Exception | None

# The library that each launcher needs, and the extra of readlab that installs it.
_NEEDS = {
    "ray": ("hydra_ray_launcher", "ray"),
    "submitit_slurm": ("hydra_submitit_launcher", "slurm"),
    "submitit_local": ("hydra_submitit_launcher", "slurm"),
}
# submitit wants the other settings with the executor's name in front, as in `slurm_partition`.
_FOR_EVERY_EXECUTOR = {
    *("name", "timeout_min", "mem_gb", "nodes", "stderr_to_stdout"),
    *("cpus_per_task", "gpus_per_node", "tasks_per_node"),
}


@dataclass(frozen=True)
class Launcher:
    """`name` is that of `hydra/launcher`. The basic launcher runs `at_once` jobs at a time."""

    name: str
    settings: dict[str, Any]
    at_once: int

    @property
    def is_parallel(self) -> bool:
        return self.name != "basic" or self.at_once > 1

    def run(self, jobs: Sequence[Job], folder: Path) -> Iterator[Outcome]:
        """The outcome of each job, in order. The launcher keeps its own files in `folder`."""
        if not jobs:
            return
        if self.name == "basic":
            waits = _on_this_machine(jobs, self.at_once)
        elif self.name == "ray":
            waits = _on_ray(jobs, self.settings["ray"])
        else:
            waits = _on_submitit(jobs, self.name.removeprefix("submitit_"), self.settings, folder)
        for wait in waits:
            try:
                yield wait()
            except Exception as error:
                yield error


def choose_launcher(overrides: list[str], at_once: int = 1) -> Launcher:
    """The launcher that Hydra's `overrides` choose and set up."""
    chosen = [each.partition("=")[2] for each in overrides if each.startswith("hydra/launcher=")]
    name = chosen[-1] if chosen else "basic"
    if name != "basic":
        _check_installed(name)
        if at_once > 1:
            raise ReadlabError(f"--jobs is for this machine. Leave it out with {name}.")
    try:
        with initialize(version_base=None, job_name="readlab"):
            hydra = compose(None, ["hydra.sweep.dir=.", *overrides], return_hydra_config=True).hydra
    except HydraException as error:
        raise ReadlabError(f"Cannot set up the launcher: {error}") from error
    settings = cast(dict[str, Any], OmegaConf.to_container(hydra.launcher, resolve=True))
    if name == "ray":
        settings["ray"]["init"]["address"] = _cluster_address(settings["ray"]["init"]["address"])
    return Launcher(name, settings, at_once)


def _check_installed(name: str) -> None:
    if name not in _NEEDS:
        raise unknown("launcher", name, ["basic", *_NEEDS])
    plugin, extra = _NEEDS[name]
    if not (find_spec("hydra_plugins") and find_spec(f"hydra_plugins.{plugin}")):
        raise ReadlabError(f"The launcher {name} needs readlab's extra `{extra}`. Install it.")


def _cluster_address(configured: str | None) -> str:
    # Without an address Ray would start a cluster, and a new cluster asks the metadata services of
    # three clouds where it is, even with usage statistics off. Ray has no switch for that.
    address = configured or os.environ.get("RAY_ADDRESS")
    if not address or address == "local":
        raise ReadlabError(
            "readlab does not start a Ray cluster. Set RAY_ADDRESS to one that is running. To run "
            "several jobs at once on this machine, use `readlab sweep --jobs N` with no launcher."
        )
    return address


def _on_this_machine(jobs: Sequence[Job], at_once: int) -> Iterator[Job]:
    # Threads are enough, since a job spends its time waiting for `dvc repro`.
    pool = ThreadPoolExecutor(at_once)
    try:
        yield from [pool.submit(job).result for job in jobs]
    finally:
        pool.shutdown(cancel_futures=True)


def _on_ray(jobs: Sequence[Job], settings: dict[str, Any]) -> Iterator[Job]:
    import ray

    try:
        ray.init(**settings["init"], ignore_reinit_error=True)
        task: Any = ray.remote(lambda job: job()).options(**settings["remote"])
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise ReadlabError(f"Cannot use the Ray cluster: {error}") from error
    for started in [task.remote(job) for job in jobs]:
        yield lambda started=started: ray.get(started)  # type: ignore[misc]


def _on_submitit(
    jobs: Sequence[Job], executor: str, settings: dict[str, Any], folder: Path
) -> Iterator[Job]:
    import submitit

    class Restartable(submitit.helpers.Checkpointable):
        """Slurm puts such a job back in its queue when it is preempted."""

        def __call__(self, job: Job) -> Path | None:
            return job()

    own = {key: value for key, value in settings.items() if key != "_target_"}
    files = Path(own.pop("submitit_folder"))
    if not files.is_absolute() and (pattern := re.search("%[A-Za-z]", str(folder))):
        raise ReadlabError(
            f"Slurm and submitit read {pattern[0]} in the project's path as a placeholder. Rename "
            "the folder, or give hydra.launcher.submitit_folder a full path without it."
        )
    own = {k if k in _FOR_EVERY_EXECUTOR else f"{executor}_{k}": x for k, x in own.items()}
    retries = {key: own.pop(key) for key in list(own) if key.endswith("max_num_timeout")}
    try:
        queue = submitit.AutoExecutor(folder / files, cluster=executor, **retries)
        queue.update_parameters(**own)
        started = queue.map_array(Restartable(), jobs)
    except RuntimeError as error:
        raise ReadlabError(f"Cannot submit the jobs: {error}") from error
    for each in started:
        yield each.result
