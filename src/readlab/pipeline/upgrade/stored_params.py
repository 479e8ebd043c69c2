"""The parameters of a stored run or experiment, as the installed pipeline takes them."""

from pathlib import Path
from typing import Any

import yaml

from readlab.io.files import atomic
from readlab.pipeline.config.jobs import plan_jobs

Params = dict[str, Any]


def write_yaml(path: Path, content: Params) -> None:
    with atomic(path) as partial:
        partial.write_bytes(yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode())


def replanned(params: Params) -> Params:
    """`params` with their jobs worked out anew, for the project in the current folder."""
    settings = without_jobs(params)
    return settings | {"jobs": plan_jobs(settings)}


def without_jobs(params: Params) -> Params:
    """The settings alone. Those of release 0.2 get the keys that have been added since."""
    if "jobs" in params or "predictor" in params:
        return {key: value for key, value in params.items() if key != "jobs"}
    # Its `plan` listed what was to run, which could be less than what was configured.
    plan, analyses = params["plan"], params["analysis"]
    chosen = {"parser": plan["fitted"], "lm": plan["correlated"], "joint": plan["joined"]}
    return params | {
        "parser": {name: params["parser"][name] for name in plan["parsers"]},
        "lm": {name: params["lm"][name] for name in plan["lms"]},
        "predictor": {},
        "analysis": {group: {c: analyses[group][c] for c in chosen[group]} for group in chosen}
        | {"predictor": {}},
        "plan": {key: plan[key] for key in ("parsed", "scored")},
    }
