"""Simulating experiments and testing one coefficient in each.

Only the response changes between draws. So the design's matrices are prepared once, and each
search starts from the true variances, which are close to the estimates.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.special import ndtri, stdtrit

from readlab.errors import ReadlabError
from readlab.stats.comparison.bootstrap import simulate
from readlab.stats.comparison.models import random_numbers
from readlab.stats.formula.design import Design
from readlab.stats.mixed.covariance import Point
from readlab.stats.mixed.estimates import Estimates, Solver, on_one_thread, satterthwaite
from readlab.stats.mixed.gaussian import GaussianModel, GaussianState
from readlab.stats.mixed.optimise import exact_derivatives, refine
from readlab.stats.mixed.result import Fit

DRAW = np.dtype([("estimate", float), ("significant", bool)])
"""What one simulated experiment found. The estimate is NaN if its fit failed."""

_FAILED = (np.nan, False)
_FIRST_DRAWS = 4
_BATCH_SECONDS = 0.5
# Starting other processes takes longer than work of this length does.
_WORTH_SHARING_SECONDS = 4.0


class Simulation:
    """Draws from the `truth` on a design, and tests the coefficient in `column` at `alpha`."""

    def __init__(
        self, design: Design, truth: Estimates, column: int, alpha: float, seed: int
    ) -> None:
        # The pilot's own results are left behind, since this is sent to other processes.
        bare = replace(truth, beta_covariance=tuple, freedom=np.array, mode_variances=list)  # type: ignore[arg-type]
        self.truth, self.solver = Fit(design, bare), Solver(design)
        self.column, self.alpha, self.seed = column, alpha, seed
        if column not in self.solver.basis.kept:
            name = design.predictors.fixed.names[column]
            raise ReadlabError(f"{name} cannot be estimated in so small an experiment.")
        self.start = self._true_variances() if design.predictors.random else None
        # Beyond these two values of t, the degrees of freedom cannot change a test's outcome.
        fewest = min(self.truth.groups.values(), default=0) - len(self.solver.basis.kept)
        self.never = ndtri(1 - alpha / 2)
        self.always = stdtrit(fewest / 2, 1 - alpha / 2) if fewest >= 2 else np.inf

    def batches(self, draws: int, jobs: int) -> Iterator[np.ndarray]:
        """Arrays of `DRAW`, in order. Each draw has its own seed, so `jobs` changes no result."""
        self.run(range(1))  # The first fit may load or compile code, and would spoil the timing.
        started, first = time.process_time(), min(draws, _FIRST_DRAWS)
        yield self.run(range(first))
        seconds = max(time.process_time() - started, 1e-3) / first
        size = max(1, round(_BATCH_SECONDS / seconds))
        rest = [range(start, min(start + size, draws)) for start in range(first, draws, size)]
        workers = effective_n_jobs(jobs) if seconds * draws > _WORTH_SHARING_SECONDS else 1
        parallel = Parallel(workers, return_as="generator", max_nbytes=None)
        yield from parallel(delayed(self.run)(numbers) for numbers in rest)

    @on_one_thread
    def run(self, numbers: range) -> np.ndarray:
        return np.array([self._tested(self.response(number)) for number in numbers], DRAW)

    def response(self, number: int) -> np.ndarray:
        return simulate(self.truth, random_numbers(self.seed, number))

    def _true_variances(self) -> Point:
        effects, truth = self.solver.layout.effects, self.truth.solution
        root = np.zeros((effects.width, effects.width))
        for place, own in zip(effects.placements, truth.roots, strict=True):
            root[place.span, place.span] = np.linalg.solve(place.transform, own)
        # A search leaves a variance of exactly 0 slowly, so it starts a little above that.
        relative = root @ root.T / truth.residual_variance + np.diag(effects.resolution) / 20
        return Point(effects, np.linalg.cholesky(relative), np.empty(0))

    def _tested(self, response: np.ndarray) -> tuple[float, bool]:
        solver = self.solver
        if self.start and self.truth.family == "gaussian":
            model = GaussianModel(solver.layout, solver.standardised(response), ml=False)
            if isinstance(state := refine(model, self.start), GaussianState):
                return self._from_state(state)
        try:
            found = solver.estimate(response, ml=False)
        except ReadlabError:  # As when a rare outcome never came up.
            return _FAILED
        if found.failure:
            return _FAILED
        row = np.equal(found.kept, self.column).astype(float)
        estimate, variance = found.beta[self.column], row @ found.beta_covariance() @ row
        limit = stdtrit(found.freedom(row[None])[0], 1 - self.alpha / 2)
        return estimate, variance > 0 and estimate**2 > limit**2 * variance

    def _from_state(self, state: GaussianState) -> tuple[float, bool]:
        row = self.solver.basis.transform[self.column]
        estimate = row @ state.beta
        t = abs(estimate) / np.sqrt(row @ state.beta_covariance @ row)
        significant = t > self.always
        if self.never < t <= self.always:
            (freedom,) = satterthwaite(state, partial(exact_derivatives, state), row[None])
            significant = t > stdtrit(freedom, 1 - self.alpha / 2)
        return estimate, significant
