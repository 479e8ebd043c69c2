"""The power of a planned experiment, by simulation from a pilot's fit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from tqdm import tqdm

from readlab.corpus.levels import identifying_columns
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain
from readlab.stats.fitting import Fit, fit
from readlab.stats.formula.contrasts import Contrasts
from readlab.stats.mixed.result import records
from readlab.stats.power.effect import coefficient_for, column_of, in_own_unit, with_coefficient
from readlab.stats.power.plot import save_plot
from readlab.stats.power.resizing import resized
from readlab.stats.power.simulation import Simulation

MAX_DRAWS = 10_000_000

Sizes = Mapping[str, int | Iterable[int]]


@dataclass(frozen=True, repr=False)
class Power:
    """Print it for a summary.

    Attributes:
        term: The coefficient that was tested.
        effect: Its true value, on the model's scale.
        response_effect: The difference that this makes in the measure's own unit.
        curve: A row for each size: the groups' sizes, then the attributes from `power` on.
        power: The share of draws with p below `alpha`, at the largest size.
        lower, upper: Its 95% interval, which allows only for the number of draws.
        exaggeration: The mean size of a significant estimate, over that of the true effect.
        wrong_sign: The share of significant estimates that have the wrong sign.
        failed: How many fits did not converge. They count as not significant.
    """

    term: str
    effect: float
    response_effect: float
    alpha: float
    notes: list[str]
    curve: pd.DataFrame
    sizes: dict[str, int]
    power: float
    lower: float
    upper: float
    exaggeration: float
    wrong_sign: float
    draws: int
    failed: int

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with None for what is undefined."""
        return records(pd.DataFrame([vars(self) | {"curve": records(self.curve)}]))[0]

    def plot(self, path: Path | str) -> None:
        """Save the curve as a .png, .pdf or .svg file."""
        if not self.sizes:
            raise ReadlabError("The model has no groups whose size a curve could show.")
        save_plot(self.curve, list(self.sizes), f"{self.term} = {self.effect:.3g}", Path(path))

    def __repr__(self) -> str:
        heading = (
            f"Power of a two-sided test of {self.term} at alpha = {self.alpha:g}\n"
            f"True coefficient: {self.effect:.4g}, or {self.response_effect:.4g} in the measure's "
            "own unit"
        )
        table = self.curve.to_string(index=False, float_format="{:.3f}".format, na_rep="")
        return "\n\n".join([heading, table, "\n".join(self.notes)]).strip()


def power(
    table: pd.DataFrame,
    formula: str,
    term: str,
    *,
    effect: float | str | None = None,
    sizes: Sizes | None = None,
    draws: int = 1000,
    alpha: float = 0.05,
    seed: int = 0,
    jobs: int = -1,
    family: str = "gaussian",
    contrasts: Contrasts | None = None,
    where: str | None = None,
    weights: str | None = None,
) -> Power:
    """How often an experiment like the pilot in `table` would find an effect.

    Args:
        term: The coefficient to test, or a term that has only one.
        effect: The true coefficient or, as in "30ms", the true difference in the measure's unit.
            By default it is the pilot's estimate, which is seldom a good guess.
        sizes: Other numbers of a random term's groups, as in {"reader": [40, 80], "item": 24}.
            Each combination is simulated. The pilot's lists are used in turn.
        draws: The number of simulated experiments for each size.
        jobs: The most cores to use, or -1 for all. The result is the same for any number.

    The other arguments are as for `fit`.
    """
    if not 1 <= draws <= MAX_DRAWS or not 0 < alpha < 1 or jobs == 0:
        raise ReadlabError(
            f"draws must be from 1 to {MAX_DRAWS:,}, alpha between 0 and 1, and jobs not 0."
        )
    pilot = fit(table, formula, family=family, contrasts=contrasts, where=where, weights=weights)
    if not pilot.converged:
        raise ReadlabError(f"Cannot simulate from a failed fit: {pilot.solution.failure}.")
    column = column_of(pilot, term)
    coefficient = coefficient_for(pilot, column, effect)
    truth = with_coefficient(pilot, column, coefficient)
    # Every size is prepared first, so that a bad one is refused before any long work.
    simulations = []
    for chosen in _combinations(pilot, sizes or {}):
        design = pilot.design
        for group, size in chosen.items():
            design = resized(design, group, size)
        simulations.append(Simulation(design, truth, column, alpha, seed))
    rows = []
    with tqdm(total=draws * len(simulations), desc="Simulating", unit=" draws", delay=1) as bar:
        for simulation in simulations:
            found = []
            for batch in simulation.batches(draws, jobs):
                found.append(batch)
                bar.update(len(batch))
            rows.append((simulation.truth.groups, _summary(np.concatenate(found), coefficient)))
    return Power(
        pilot.design.predictors.fixed.names[column],
        coefficient,
        in_own_unit(pilot, column, coefficient),
        alpha,
        _notes(pilot, column, is_stated=effect is not None),
        pd.DataFrame([groups | figures for groups, figures in rows]),
        rows[-1][0],
        **rows[-1][1],
    )


def _combinations(pilot: Fit, sizes: Sizes) -> list[dict[str, int]]:
    """Each combination of the sizes, the largest last. "reader" also names a group such as subj."""
    names = identifying_columns(pilot.groups) | {plain(group): group for group in pilot.groups}
    listed: dict[str, set[int]] = {}
    for name, counts in sizes.items():
        if plain(name) not in names:
            raise unknown("group in the formula called", name, pilot.groups)
        values = list(counts) if isinstance(counts, Iterable) else [counts]
        if not values or not all(isinstance(value, int | np.integer) for value in values):
            raise ReadlabError(f"The sizes of {name} must be whole numbers, unlike {counts!r}.")
        listed.setdefault(names[plain(name)], set()).update(values)
    return [dict(zip(listed, each, strict=True)) for each in product(*map(sorted, listed.values()))]


def _summary(found: np.ndarray, effect: float) -> dict[str, Any]:
    """The interval is Clopper and Pearson's. The two errors are Gelman and Carlin's (2014)."""
    significant = found["estimate"][found["significant"]]
    hits, misses = len(significant), len(found) - len(significant)
    ratios = significant / effect if effect and hits else np.array([np.nan])
    return {
        "power": hits / len(found),
        "lower": float(betaincinv(hits, misses + 1, 0.025)) if hits else 0.0,
        "upper": float(betaincinv(hits + 1, misses, 0.975)) if misses else 1.0,
        "exaggeration": float(np.abs(ratios).mean()),
        "wrong_sign": float(np.mean((1 - np.sign(ratios)) / 2)),
        "draws": len(found),
        "failed": int(np.isnan(found["estimate"]).sum()),
    }


def _notes(pilot: Fit, column: int, is_stated: bool) -> list[str]:
    notes = list(pilot.warnings)
    if not is_stated:
        notes.append(
            "The effect is the pilot's own estimate, which is too large if it was chosen for being "
            "significant. State the smallest effect that matters instead."
        )
    if pilot.singular:
        notes.append("The pilot's fit is singular, and its variances are simulated as they are.")
    fixed = pilot.design.predictors.fixed
    further = {node for term in fixed.terms if {*fixed.terms[column]} < {*term} for node in term}
    uncentred = [
        name
        for name, term, values in zip(fixed.names, fixed.terms, fixed.values.T, strict=True)
        if len(term) == 1 and term[0] in further - {*fixed.terms[column]}
        if abs(values.mean()) > values.std() / 2
    ]
    if uncentred and fixed.terms[column]:
        notes.append(
            f"This is the effect where {uncentred[0]} is 0, not a main effect. For a main effect, "
            "give factors sum contrasts and centre numbers."
        )
    return notes
