"""Lets conf/ say `${readlab.jobs:}`. Hydra imports this as it starts, under `dvc exp run` too."""

from typing import Any

from omegaconf import OmegaConf


def _jobs(*, _root_: Any) -> Any:
    from readlab.pipeline.config.jobs import plan_jobs

    others = OmegaConf.masked_copy(_root_, [key for key in _root_ if key != "jobs"])
    params: Any = OmegaConf.to_container(others, resolve=True)
    return OmegaConf.create(plan_jobs(params))


OmegaConf.register_new_resolver("readlab.jobs", _jobs, replace=True)
