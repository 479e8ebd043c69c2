"""What a parser needs before it is trained: sound settings, and its treebank."""

from pathlib import Path
from typing import Any

from readlab.corpus.leakage import require_held_out
from readlab.corpus.treebank.universal import fetch_treebank, is_treebank_name, treebank_folder
from readlab.errors import ReadlabError
from readlab.parser.training import feature_files, load_feature_set
from readlab.pipeline.project import CONF, DATA, require_inside
from readlab.predictors.parser import Beam
from readlab.predictors.treebank import TreebankSettings


def check_training_settings(jobs: dict[str, Any], beam: dict[str, Any]) -> None:
    """Refuse faulty settings, and files whose changes DVC would not notice."""
    Beam.checked(beam, "beam")
    for treebank in _treebanks(jobs):
        for path in (treebank.train, treebank.test):
            require_inside(Path(path), DATA)
    for name in jobs["train"]:
        features = str(jobs["settings"]["parser"][name]["features"])
        if Path(features).suffix:
            require_inside(Path(features), CONF / "features")
        for file in feature_files(features):
            require_inside(file, CONF / "features")
        load_feature_set(features)


def check_treebanks(jobs: dict[str, Any], thorough: bool) -> None:
    """Refuse a treebank that is absent or, if `thorough`, whose test split is trained on."""
    for treebank in _treebanks(jobs):
        for path in (treebank.train, treebank.test):
            if not Path(path).exists():
                remedy = f" Run `readlab fetch {treebank.name}`." * _is_named(treebank)
                raise ReadlabError(f"treebank: There is no {path}.{remedy}")
        if thorough:
            require_held_out(treebank.train, treebank.test, treebank.encoding)


def fetch_treebanks(jobs: dict[str, Any], mirror: Path | None) -> None:
    """Fetch those that the configuration gives by name, and data/ lacks."""
    for treebank in filter(_is_named, _treebanks(jobs)):
        fetch_treebank(treebank.name, DATA, mirror)


def _is_named(treebank: TreebankSettings) -> bool:
    name = treebank.name
    return is_treebank_name(name) and Path(treebank.train) == treebank_folder(name, DATA)


def _treebanks(jobs: dict[str, Any]) -> list[TreebankSettings]:
    found = []
    for name in jobs["train"]:
        if not isinstance(settings := jobs["settings"]["parser"][name]["treebank"], dict):
            raise ReadlabError(
                f"The parser {name} needs a `treebank`: a name such as UD_French-Sequoia, or "
                "{train: data/FILE, test: data/FILE}."
            )
        if (treebank := TreebankSettings.checked(settings, "treebank")) not in found:
            found.append(treebank)
    return found
