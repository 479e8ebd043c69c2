"""The models that a project's plan lists, and where their results are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from readlab.pipeline import project
from readlab.pipeline.stages.metric_files import read_metrics, width_label


@dataclass(frozen=True)
class Model:
    """A parser, a language model, or all of them jointly, with the corpora that it has `read`."""

    family: str
    variant: str
    read: list[str]
    analysed: list[str]
    widths: list[int]

    @property
    def name(self) -> str:
        return "joint" if self.family == "joint" else f"{self.family} {self.variant}"

    def folder(self, corpus: str) -> Path:
        return project.predictor_folder(self.family, self.variant, corpus)

    def metrics_files(self) -> dict[Path, str]:
        """Each file, with the start of its figures' names."""
        own = {"accuracy": "", "withheld": "treebank/"} if self.family == "parser" else {}
        return {
            project.metrics_file(self.family, self.variant, name): prefix
            for name, prefix in (own | {corpus: f"{corpus}/" for corpus in self.analysed}).items()
        }

    def figures(self) -> dict[int | None, dict[str, float]]:
        """Its figures at each k, and under None those that do not depend on k."""
        files = [(prefix, read_metrics(path)) for path, prefix in self.metrics_files().items()]
        return {
            k: {
                prefix + name: value
                for prefix, metrics in files
                for name, value in metrics.get(width_label(k), {}).items()
            }
            for k in [None, *self.widths]
        }


def models(params: dict[str, Any]) -> list[Model]:
    plan = params["plan"]
    widths = params["beam"]["k"] if plan["parsers"] else []
    found = [Model("parser", p, plan["parsed"], plan["fitted"], widths) for p in plan["parsers"]]
    found += [Model("lm", lm, plan["scored"], plan["correlated"], []) for lm in plan["lms"]]
    if plan["joined"]:
        found.append(Model("joint", project.ALL, plan["joined"], plan["joined"], widths))
    return found
