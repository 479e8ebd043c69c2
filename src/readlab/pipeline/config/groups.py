"""The groups in which a configuration lists its predictors. Only this module knows their kinds.

Each group turns an entry into the settings of a Predictor, with its class under `_target_`. The
entries have not been checked yet, so a faulty one is passed on for the schema to name.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from readlab.own_code import TARGET
from readlab.pipeline import project

Params = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """A predictor's `settings`, and what the stages must know without making it.

    `corpora` are those that it reads unless it names its own, and None stands for all. `widths`
    are its values of k. `treebank` is what it must first be trained on. `remote` names a model
    that is downloaded, and whose revision is not fixed yet.
    """

    settings: Params
    corpora: list[str] | None = None
    widths: list[int] = field(default_factory=list)
    treebank: Params | None = None
    remote: str | None = None


def mapping(value: object) -> Params:
    return value if isinstance(value, dict) else {}


def _parser(name: str, own: Params, params: Params) -> Entry:
    treebank = _with_files(own.get("treebank") or params.get("treebank"))
    settings = {"features": "generative", "labelled": False, "from_text": True, "text": "word"}
    settings |= own | {
        TARGET: "readlab.predictors.parser.Parser",
        "model": project.model_file(name).as_posix(),
        "withheld": project.withheld_ids_file(name).as_posix(),
        "treebank": treebank,
        "beam": params.get("beam"),
    }
    corpora, widths = mapping(params.get("plan")).get("parsed"), mapping(params["beam"]).get("k")
    return Entry(settings, corpora, widths or [], treebank=mapping(treebank))


def _with_files(treebank: Any) -> Any:
    """A treebank that is given by its name alone has the folder into which it is fetched."""
    settings = {"name": treebank} if isinstance(treebank, str) else mapping(treebank)
    if "name" not in settings or "train" in settings:
        return treebank
    from readlab.corpus.treebank.universal import is_treebank_name, treebank_folder

    if not is_treebank_name(settings["name"]):
        return treebank
    folder = treebank_folder(settings["name"], project.DATA).as_posix()
    return {"train": folder, "test": folder} | settings


def _language_model(name: str, own: Params, params: Params) -> Entry:
    settings = own | {TARGET: "readlab.predictors.language_model.LanguageModel"}
    model, revision = str(own.get("model", "")), str(own.get("revision") or "")
    in_a_folder = PurePath(model).is_relative_to(project.DATA) or PurePath(model).is_absolute()
    is_fixed = not model or in_a_folder or re.fullmatch(r"[0-9a-f]{40}", revision)
    remote = None if is_fixed else f"{model}@{revision}".removesuffix("@")
    return Entry(settings, mapping(params.get("plan")).get("scored"), remote=remote)


def _other(name: str, own: Params, params: Params) -> Entry:
    """A user's own function or class, or else a file of norms."""
    if "file" not in own or TARGET in own:
        return Entry({TARGET: None} | own)
    # A corpus's files are named from data/, and a treebank's from the top. Here both will do.
    folder = "." if str(own["file"]).startswith(f"{project.DATA}/") else str(project.DATA)
    declared = mapping(own.get("values"))
    source = own | ({"values": list(declared)} if declared else {})
    settings = {TARGET: "readlab.predictors.standard.Norms", "folder": folder, "source": source}
    return Entry(settings | {"declared": {name: x or {} for name, x in declared.items()}})


GROUPS: dict[str, Callable[[str, Params, Params], Entry]] = {
    "parser": _parser,
    "lm": _language_model,
    "predictor": _other,
}
