"""The analysis of a factorial experiment, from its readings to its write-up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.experiment.model import Plan
from readlab.experiment.samples import prepare
from readlab.experiment.settings import FactorialSettings
from readlab.experiment.tables import Tables, tabulate
from readlab.report.experiment import folder, paragraphs
from readlab.stats.fitting import Fit


@dataclass(frozen=True, repr=False)
class Factorial(Tables):
    """The `Tables` of an experiment. Print it for the methods and the results in words.

    Attributes:
        fits: The `Fit` of each measure and region, as in `fits["rt", "critical+1"]`.
        exclusions: The counts of what was excluded beforehand, if they were given.
    """

    settings: FactorialSettings
    fits: dict[tuple[str, str], Fit]
    exclusions: pd.DataFrame | None

    @property
    def methods(self) -> str:
        return paragraphs.methods(self, self.settings, self.exclusions)

    @property
    def results(self) -> str:
        return "\n\n".join(paragraphs.results(self))

    def save(self, path: Path | str) -> None:
        """Write each table as CSV, the plots, and the write-up for LaTeX and for Word, in a new or
        empty folder."""
        folder.save(self, self.settings, self.exclusions, Path(path))

    def __repr__(self) -> str:
        return "\n\n".join([self.methods, self.results, *self.warnings["warning"]])


def factorial(
    readings: pd.DataFrame | Corpus, *, exclusions: pd.DataFrame | None = None, **settings: Any
) -> Factorial:
    """Analyse a factorial experiment, with a mixed model for each measure and region.

    Args:
        readings: A row for each reader and word, region or trial, with columns for the reader
            and the item under any of their usual names.
        exclusions: The table of counts from `load_study`, for the methods paragraph.
        settings: `factors`, and any of `critical`, `measures`, `spillover`, `before`, `rows`,
            `scale`, `residual`, `covariates`, `formula` and `contrasts`: see docs/experiment.md.

    Example:
        factorial(table, factors=["clause", "distance"], critical="verb", spillover=1)
    """
    table = readings.joined() if isinstance(readings, Corpus) else readings
    return analyse(table, FactorialSettings.checked(settings), exclusions)


def analyse(
    table: pd.DataFrame, settings: FactorialSettings, exclusions: pd.DataFrame | None = None
) -> Factorial:
    experiment = prepare(table, settings)
    models = [Plan(sample, experiment.design, settings).fitted() for sample in experiment.samples]
    fits = {(model.sample.measure.name, model.sample.region): model.fit for model in models}
    tables = tabulate(experiment, models).by_name()
    return Factorial(**tables, settings=settings, fits=fits, exclusions=exclusions)
