"""What a run's results depend on, as the flat parameters that MLflow compares."""

import json
from typing import Any

from readlab.pipeline.config.lm import LanguageModelSettings
from readlab.pipeline.config.plan import Model
from readlab.pipeline.project import revision_file
from readlab.pipeline.tracking.provenance import model_version


def model_settings(params: dict[str, Any], model: Model) -> dict[str, str]:
    """All that its results depend on, defaults included, so that runs have the same keys."""
    plan = params["plan"]
    settings: dict[str, str] = {}
    if model.family == "joint":
        for parser in plan["parsers"]:
            settings |= _flat(_parser(params, parser), f"parser.{parser}.")
        for lm in plan["lms"]:
            settings |= _flat(_lm(params, lm), f"lm.{lm}.")
    else:
        own = (_parser if model.family == "parser" else _lm)(params, model.variant)
        settings |= _flat({model.family: model.variant} | own)
    if model.widths:
        # These import numba, which a study without a parser need not wait for.
        from readlab.pipeline.config.beam import BeamSettings
        from readlab.pipeline.config.treebank import TreebankSettings

        beam = BeamSettings.checked(params["beam"]).model_dump()
        settings |= _flat({"unit": beam["unit"]}) | _flat(beam["retrieval"], "retrieval.")
        settings |= _flat(TreebankSettings.checked(params["treebank"]).model_dump(), "treebank.")
    for corpus in model.analysed:
        for name, analysis in params["analysis"][model.family][corpus].items():
            key, rest = f"analysis.{corpus}.{name}", dict(analysis)
            formula = {f"{key}.formula": rest.pop("formula")} if "formula" in rest else {}
            settings |= _flat({key: rest} | formula)
    return settings | corpus_settings(params, model.read)


def _parser(params: dict[str, Any], name: str) -> dict[str, Any]:
    return {"text": "word"} | params["parser"][name] | {"model_sha256": model_version(name)}


def _lm(params: dict[str, Any], name: str) -> dict[str, Any]:
    settings = LanguageModelSettings.checked(params["lm"][name]).model_dump()
    return settings | {"revision": revision_file(name).read_text()}


def corpus_settings(params: dict[str, Any], corpora: list[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for name in corpora:
        files = dict(params["corpus"][name])
        chosen = {f"corpus.{name}.{key}": files.pop(key, {}) for key in ("exclude", "controls")}
        settings |= _flat({f"corpus.{name}": files} | chosen)
    return settings


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    return {
        prefix + key: json.dumps(x, sort_keys=True, ensure_ascii=False)
        if isinstance(x, dict | list)
        else str(x)
        for key, x in settings.items()
    }
