"""Running jobs through one of Hydra's launchers, which `overrides` choose and set up."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

from hydra import initialize
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException

from readlab.errors import ReadlabError

Job = TypeVar("Job")
# Each launcher's plugin, and the extra of readlab that installs it.
_PLUGINS = {
    "ray": ("hydra_ray_launcher", "ray"),
    "submitit_slurm": ("hydra_submitit_launcher", "slurm"),
    "submitit_local": ("hydra_submitit_launcher", "slurm"),
}


def check_installed(overrides: list[str]) -> None:
    for name, (plugin, extra) in _PLUGINS.items():
        if f"hydra/launcher={name}" in overrides and not (
            find_spec("hydra_plugins") and find_spec(f"hydra_plugins.{plugin}")
        ):
            raise ReadlabError(f"The launcher {name} needs readlab's extra `{extra}`. Install it.")


def launch(
    run: Callable[[Job], bool], jobs: list[Job], overrides: list[str], folder: Path
) -> list[bool]:
    """What `run` returns for each job. The launcher keeps its own files in `folder`."""
    if not jobs:
        return []
    ours = [
        f"hydra.sweep.dir={json.dumps(str(folder), ensure_ascii=False)}",
        "hydra.job.chdir=false",
        f"+job=range({len(jobs)})",
    ]
    with _private_ray(overrides) as defaults, initialize(version_base=None, job_name="readlab"):
        hydra = GlobalHydra.instance().hydra
        assert hydra
        try:
            (returns,) = hydra.multirun(
                None, lambda chosen: run(jobs[chosen.job]), [*ours, *defaults, *overrides]
            )
        except HydraException as error:
            raise ReadlabError(f"Cannot start the launcher: {error}") from error
        finally:
            # Hydra's handler would repeat every later message of ours.
            logging.getLogger().handlers.clear()
    return [each.return_value for each in returns]


@contextmanager
def _private_ray(overrides: list[str]) -> Iterator[list[str]]:
    """Unless the user names a cluster, the overrides for a local one that talks to nobody."""
    named = "RAY_ADDRESS" in os.environ or any("ray.init.address=" in o for o in overrides)
    if named or "hydra/launcher=ray" not in overrides:
        yield []
        return
    # Ray runs any code that reaches its ports. As on a Mac, it is to bind them to loopback.
    os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    # Even with the dashboard and statistics off, this process would ask which cloud it is on.
    with patch("ray._private.node.Node.start_api_server"):
        yield [
            "hydra.launcher.ray.init.address=local",
            "+hydra.launcher.ray.init.include_dashboard=false",
        ]
