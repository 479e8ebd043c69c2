"""Running one analysis as the pipeline does."""

import pandas as pd

from readlab.analysis.kinds import as_analysis
from readlab.analysis.running import run_analyses
from readlab.corpus.words import KEY
from readlab.predictors.base import Column, Predictions


def predictions(table=None, any_width=(), ahead=()):
    table = pd.DataFrame(columns=KEY) if table is None else table
    columns = {
        name: Column(by_width="k" in table and name not in any_width, looks_ahead=name in ahead)
        for name in table.columns.drop([*KEY, "k"], errors="ignore")
    }
    return Predictions(table, columns)


def parts_of(settings, corpus, *table, **columns):
    """The analysis at each beam width."""
    analyses = {"it": as_analysis(settings)}
    (outcome,) = run_analyses(analyses, corpus, predictions(*table, **columns))
    assert outcome.failure is None
    return {part.k: part for part in outcome.parts}


def analysed(settings, corpus, *table, **columns):
    return parts_of(settings, corpus, *table, **columns)[None]


def figures(part):
    return {metric.name: metric.value for metric in part.metrics}
