"""Composing conf/ into params.yaml, in the way that `dvc exp run` does."""

from collections.abc import Sequence

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.pipeline.project import COMPOSED, CONF, PARAMS


def composed(overrides: Sequence[str] = ()) -> str:
    """The text of params.yaml for conf/ with Hydra's `overrides`."""
    if not CONF.is_dir():
        raise ReadlabError(f"There is no {CONF}/ here. Run this in the project's top folder.")
    try:
        with initialize_config_dir(str(CONF.resolve()), version_base=None):
            configuration = compose("config", list(overrides))
        for key in ("corpus", "parser", "lm", "analysis", "analysis.joint"):
            if OmegaConf.select(configuration, key) is None:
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
    if PARAMS.is_file() and PARAMS.read_text(encoding="utf-8") == text:
        return
    with atomic(PARAMS) as partial:
        partial.write_text(text, encoding="utf-8")
    # The next run compares the two again, even if conf/ is put back as it was.
    COMPOSED.unlink(missing_ok=True)
