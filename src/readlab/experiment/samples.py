"""From a table of readings to the rows of each model: one for each measure and region."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from readlab.corpus.conditions import select
from readlab.corpus.settings import EYE_TIMES
from readlab.errors import ReadlabError
from readlab.experiment import regions
from readlab.experiment.design import Design, with_levels, with_standard_names
from readlab.experiment.regions import OFFSET, SIZE, TRIAL, region_name
from readlab.experiment.settings import FactorialSettings
from readlab.experiment.times import residual_times
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.stats.calibration import family_of

Scale = Literal["log", "reciprocal", "raw", "logit", "formula"]

_NAME_OF_A_TIME = re.compile(r"rt(?![a-z])|time|dur")
# No rating and no count has a median this high, and no reading time in ms has a lower one.
_SHORTEST_MEDIAN = 100


@dataclass(frozen=True)
class Measure:
    """A measure's `values` in each trial and region, or in each trial if it has no regions."""

    name: str
    unit: str
    scale: Scale
    family: str
    values: pd.DataFrame


@dataclass(frozen=True)
class Sample:
    """The rows of one model. `steps` has the number of rows that each reason `removed`."""

    measure: Measure
    offset: float
    rows: pd.DataFrame
    steps: dict[str, int]

    @property
    def region(self) -> str:
        return region_name(self.offset)


@dataclass(frozen=True)
class Experiment:
    """`table` has the chosen readings, aligned. `total` counts the rows that it was chosen from."""

    settings: FactorialSettings
    design: Design
    table: pd.DataFrame
    total: int
    measures: list[Measure]
    samples: list[Sample]

    @property
    def trials(self) -> pd.DataFrame:
        return self.table.drop_duplicates(TRIAL)


def prepare(readings: pd.DataFrame, settings: FactorialSettings) -> Experiment:
    """All that comes before the fits, with every refusal that needs none."""
    table = with_standard_names(readings, settings.factors)
    if "reader" not in table:
        raise ReadlabError(
            "No column says who read each row. Name it, as in `columns: {reader: YOUR_COLUMN}`."
        )
    table = with_numbers(with_columns(table, settings.model_columns()), settings.measures)
    # Sentences are aligned first, since a condition such as rt > 100 leaves gaps in them.
    table, unmet = select(regions.aligned(table, settings), settings.rows)
    removed = {f"that do not meet “{why.removeprefix('not ')}”": n for why, n in unmet.items()}
    times = [name for name in settings.measures if _is_a_time(table, name)]
    residuals = [n for n in times if settings.residual and not regions.is_of_trials(table, n)]
    if settings.residual and not residuals:
        raise ReadlabError("`residual` needs a reading time for each word among the measures.")
    table = table.assign(**{name: residual_times(table, name) for name in residuals})
    table, in_no_condition = with_levels(table, settings.factors)
    regions.refuse_repeats(table)
    if table[OFFSET].isna().all() and (settings.spillover or settings.before):
        raise ReadlabError("`spillover` and `before` count from the `critical` region. Name it.")
    design = Design.of(table.drop_duplicates(TRIAL), settings.factors)
    measures = [
        _measure(table, name, settings, name in times, name in residuals)
        for name in settings.measures
    ]
    samples = [
        _sample(measure, offset, table, removed | in_no_condition, design)
        for measure in measures
        for offset in ([np.nan] if measure.values[OFFSET].isna().all() else settings.offsets)
    ]
    return Experiment(settings, design, table, len(readings), measures, samples)


def _is_a_time(table: pd.DataFrame, name: str) -> bool:
    is_standard = plain(name) in map(plain, ["rt", *EYE_TIMES])
    return bool(is_standard or _NAME_OF_A_TIME.search(plain(name))) and (
        table.loc[table[name] > 0, name].astype(float).median() > _SHORTEST_MEDIAN
    )


def _measure(
    table: pd.DataFrame, name: str, settings: FactorialSettings, is_time: bool, is_residual: bool
) -> Measure:
    if table[name].nunique() < 2:
        raise ReadlabError(
            f"{name} has no two different values in the chosen rows, so nothing can affect it."
        )
    if regions.is_of_trials(table, name):
        values = regions.by_trial(table, name, settings.model_columns())
    elif table[OFFSET].isna().all():
        raise ReadlabError(
            f"{name} has several values in a trial. Say which region is `critical`: its name, the "
            "word's position, or a condition such as 'word_index == 6'."
        )
    else:
        tested = table[table[OFFSET].isin(settings.offsets)]
        if tested[SIZE].max() > 1 and not regions.can_be_summed(table, name):
            raise ReadlabError(
                f"A tested region has several words, and its {name} cannot be computed from "
                "theirs. Measure whole regions, or make `critical` a condition for one word."
            )
        values = regions.by_region(table, name, settings.model_columns())
    family, least = family_of(values, name), values[name].min()
    if is_time and least == 0:
        # A time of 0 is a skip.
        values[name] = values[name].where(values[name] > 0)
        least = values[name].min()
    scale: Scale = "raw"
    if settings.formula:
        scale = "formula"
    elif family == "binomial":
        scale = "logit"
    elif settings.scale:
        scale = settings.scale
    elif least > 0 and not is_residual and values[name].median() > _SHORTEST_MEDIAN:
        scale = "log"
    if scale in ("log", "reciprocal") and least <= 0:
        raise ReadlabError(f"{name} goes down to {least:g}, so it needs `scale: raw`.")
    unit = (
        "proportion" if family == "binomial" else "residual ms" if is_residual else "ms" * is_time
    )
    return Measure(name, unit, scale, family, values)


def _sample(
    measure: Measure, offset: float, table: pd.DataFrame, removed: dict[str, int], design: Design
) -> Sample:
    rows, steps = measure.values, dict(removed)
    if pd.isna(offset):
        steps[f"that repeat their trial's one value of {measure.name}"] = len(table) - len(rows)
    else:
        rows, words = rows[rows[OFFSET] == offset], int((table[OFFSET] == offset).sum())
        steps["in other regions"] = len(table) - words
        steps["that are added to their region's first word"] = words - len(rows)
    steps[f"with no value of {measure.name}"] = int(rows[measure.name].isna().sum())
    rows = rows.dropna(subset=measure.name)
    # One reader's mean is no evidence about a condition, and is not for sharing.
    conditions = design.condition_of(table.drop_duplicates(TRIAL)).drop_duplicates()
    readers = rows.groupby(design.condition_of(rows), observed=False)["reader"].nunique()
    if len(lacking := conditions[readers[conditions].to_numpy() < 2]):
        where = "" if pd.isna(offset) else f" in the region {region_name(offset)}"
        raise ReadlabError(
            f"Fewer than two readers have a value of {measure.name}{where} in the condition "
            f"{lacking.iloc[0]}. Leave out that region, or that level under `factors`."
        )
    return Sample(measure, offset, rows, steps)
