"""Composing conf/ into params.yaml as `dvc exp run` does, and telling which of them is in force."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.pipeline.config.groups import GROUPS
from readlab.pipeline.config.jobs import plan_jobs
from readlab.pipeline.project import CONF, JOINT, PARAMS, read_params

FROM_CONF = "The settings in force are those of conf/."
_MOST_KEYS_NAMED = 5


class UnconfiguredError(ReadlabError):
    """conf/ has been edited, and params.yaml has not followed."""


def composed(overrides: Sequence[str] = ()) -> str:
    """The text of params.yaml for conf/ with Hydra's `overrides`."""
    if not CONF.is_dir():
        raise ReadlabError(f"There is no {CONF}/ here. Run this in the project's top folder.")
    try:
        with initialize_config_dir(str(CONF.resolve()), version_base=None):
            configuration = compose("config", list(overrides))
        for key in ("corpus", *GROUPS, "analysis", f"analysis.{JOINT}"):
            if OmegaConf.select(configuration, key, default=True) is None:
                raise ReadlabError(f"In {CONF}/, `{key}:` has nothing under it. Delete that line.")
        OmegaConf.resolve(configuration)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise ReadlabError(f"Cannot compose {CONF}/: {error}") from error
    return OmegaConf.to_yaml(configuration)


def configure() -> None:
    """Check conf/, and write params.yaml from it."""
    from readlab.pipeline.config.schema import Configuration

    text = composed()
    Configuration.checked(yaml.safe_load(text))
    if not (PARAMS.is_file() and PARAMS.read_text(encoding="utf-8") == text):
        with atomic(PARAMS) as partial:
            partial.write_bytes(text.encode())


def settings_in_force() -> tuple[dict[str, Any], str]:
    """The parameters that `dvc repro` runs with, and a sentence that says whose they are.

    An experiment's stay in force until conf/ is edited, or `readlab configure` is run.
    """
    params = read_params()
    # DVC has just composed them itself, perhaps in a copy that lacks uncommitted files of conf/.
    if name := os.environ.get("DVC_EXP_NAME"):
        return params, f"The settings in force are those of the experiment {name}."
    conf = yaml.safe_load(composed())
    planned = params.get("jobs", {}) | {"conf": None} == plan_jobs(params) | {"conf": None}
    keys = list(_differences(params | {"jobs": None}, conf | {"jobs": None}))
    if planned and not keys:
        return params, FROM_CONF
    if not planned or params["jobs"]["conf"] != conf["jobs"]["conf"]:
        raise UnconfiguredError(
            "params.yaml does not match conf/. Run `readlab run`, or `readlab configure` and then "
            "`dvc repro`."
        )
    named = ", ".join(keys[:_MOST_KEYS_NAMED]) + " and more" * (len(keys) > _MOST_KEYS_NAMED)
    return params, (
        f"The settings in force are an EXPERIMENT's, which differ from conf/ in {named}. "
        "`readlab configure` or `readlab run` goes back to conf/."
    )


def _differences(one: dict[str, Any], other: dict[str, Any]) -> Iterator[str]:
    """The dotted keys under which two configurations differ."""
    for key in one | other:
        if isinstance(one.get(key), dict) and isinstance(other.get(key), dict):
            yield from (f"{key}.{inner}" for inner in _differences(one[key], other[key]))
        elif one.get(key, ...) != other.get(key, ...):
            yield str(key)
