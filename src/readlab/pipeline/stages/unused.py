"""Moving the results of what is no longer configured to results/unused/.

DVC does not push them, so they would make a folder differ from its copy in another clone.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from readlab.pipeline import project
from readlab.pipeline.config.groups import GROUPS
from readlab.pipeline.config.plan import models

UNUSED = project.RESULTS / "unused"
_PLACES = [
    "metrics/*/*/*.json",
    "results/corpus/*/",
    *(
        f"results/{family}/{below}"
        for family in (*GROUPS, project.JOINT)
        for below in ("*/", "*/*/", "*/*/tables/", "*/*/analyses/", "*/*/.partial-*/")
    ),
]


def move_unused(params: dict[str, Any]) -> None:
    wanted = set(_configured(params))
    for pattern in _PLACES:
        for path in sorted(set(Path().glob(pattern)) - wanted):
            _move(path, UNUSED / path)


def _configured(params: dict[str, Any]) -> Iterator[Path]:
    for corpus in params["corpus"]:
        yield project.exclusions_file(corpus).parent
        yield project.metrics_file("corpus", corpus, "counts")
    for model in models(params):
        yield project.RESULTS / model.family / model.variant
        yield from map(model.folder, model.read)
        yield from model.own_metrics().values()
        for corpus in model.analysed:
            yield from (model.folder(corpus) / part for part in ("tables", "analyses"))
            yield project.metrics_file(model.family, model.variant, corpus)


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        for path in list(source.iterdir()):
            _move(path, target / path.name)
        source.rmdir()
    else:
        source.replace(project.created(target))
