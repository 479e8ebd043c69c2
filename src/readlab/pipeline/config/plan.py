"""The models that a project's jobs list, and where their results are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from readlab.pipeline import project
from readlab.pipeline.project import ALL, JOINT


@dataclass(frozen=True)
class Model:
    """One predictor, or all of them jointly, with the corpora that it has `read`.

    `family` is the predictor's group in the configuration, and `variant` its name there. A
    `trained` one has figures of its own, such as its accuracy.
    """

    family: str
    variant: str
    read: list[str]
    analysed: list[str]
    widths: list[int]
    trained: bool = False

    @property
    def is_joint(self) -> bool:
        return self.family == JOINT

    @property
    def name(self) -> str:
        return JOINT if self.is_joint else f"{self.family} {self.variant}"

    @property
    def key(self) -> str:
        """Its name among the jobs."""
        return f"{self.family}-{self.variant}"

    def folder(self, corpus: str) -> Path:
        return project.predictor_folder(self.family, self.variant, corpus)

    def own_metrics(self) -> dict[str, Path]:
        """The files of the figures that its training gave."""
        names = ["accuracy", "withheld"] * self.trained
        return {name: project.metrics_file(self.family, self.variant, name) for name in names}


def predictors(params: dict[str, Any]) -> list[Model]:
    jobs = params["jobs"]
    return [
        Model(
            each["group"],
            each["name"],
            _corpora(jobs["predict"], each),
            _corpora(jobs["analyse"], each),
            each["widths"],
            each["trained"],
        )
        for each in jobs["predictors"].values()
    ]


def models(params: dict[str, Any]) -> list[Model]:
    """Each predictor, and then the joint model if there are joint analyses."""
    found, joined = predictors(params), params["jobs"]["join"]
    widths = list(dict.fromkeys(k for model in found for k in model.widths))
    return found + [Model(JOINT, ALL, joined, joined, widths)] * bool(joined)


def settings_of(params: dict[str, Any], model: Model) -> dict[str, Any]:
    """What `make_predictor` takes."""
    return params["jobs"]["settings"][model.family][model.variant]


def joint_name(column: str, predictor: str) -> str:
    """What a predictor's column is called beside the other predictors', as in saliency_bert."""
    return f"{column}_{predictor}"


def _corpora(jobs: dict[str, Any], predictor: dict[str, Any]) -> list[str]:
    own = (predictor["group"], predictor["name"])
    return [job["corpus"] for job in jobs.values() if (job["group"], job["name"]) == own]
