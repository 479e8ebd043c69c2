"""What a run's results depend on, as the flat parameters that MLflow compares."""

import json
from typing import Any

from readlab.own_code import TARGET
from readlab.pipeline.config.jobs import own_targets
from readlab.pipeline.config.plan import Model, joint_name, predictors
from readlab.pipeline.stages.fingerprints import own_code_version
from readlab.pipeline.stages.predictor_files import read_columns, read_record


def model_settings(params: dict[str, Any], model: Model) -> dict[str, str]:
    """All that its results depend on, defaults included, so that runs have the same keys."""
    settings: dict[str, str] = {}
    if model.is_joint:
        for used in used_predictors(params, model):
            settings |= _predictor_settings(used, f"{used.family}.{used.variant}.")
    else:
        settings |= {model.family: model.variant} | _predictor_settings(model, "")
    for corpus in model.analysed:
        for name, analysis in params["analysis"][model.family][corpus].items():
            key, rest = f"analysis.{corpus}.{name}", dict(analysis)
            apart = {"formula": rest.pop("formula")} if "formula" in rest else {}
            if own_targets([rest]):
                apart["code_sha256"] = own_code_version(rest[TARGET])
            settings |= _flat({key: rest}) | _flat(apart, f"{key}.")
    return settings | corpus_settings(params, model.read)


def used_predictors(params: dict[str, Any], joint: Model) -> list[Model]:
    """The predictors of which the joint analyses read a column."""
    from readlab.analysis.kinds import as_analysis

    def is_read(model: Model, corpus: str) -> bool:
        columns = read_columns(model.folder(corpus) / "details/columns.json")
        names = [joint_name(column, model.variant) for column in columns]
        analyses = map(as_analysis, params["analysis"][joint.family][corpus].values())
        return any(analysis.reads_among(names) for analysis in analyses)

    return [
        model
        for model in predictors(params)
        if any(is_read(model, corpus) for corpus in joint.analysed if corpus in model.read)
    ]


def corpus_settings(params: dict[str, Any], corpora: list[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for name in corpora:
        files = dict(params["corpus"][name])
        chosen = {f"corpus.{name}.{key}": files.pop(key, {}) for key in ("exclude", "controls")}
        settings |= _flat({f"corpus.{name}": files} | chosen)
    return settings


def _predictor_settings(model: Model, prefix: str) -> dict[str, str]:
    """A block of settings, such as a parser's treebank, gives a parameter for each of its keys."""
    settings: dict[str, str] = {}
    for key, value in read_record(model).parameters.items():
        is_block = isinstance(value, dict) and all(name.isidentifier() for name in value)
        settings |= _flat(value, f"{prefix}{key}.") if is_block else _flat({key: value}, prefix)
    return settings


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    return {
        prefix + key: json.dumps(x, sort_keys=True, ensure_ascii=False)
        if isinstance(x, dict | list)
        else str(x)
        for key, x in settings.items()
    }
