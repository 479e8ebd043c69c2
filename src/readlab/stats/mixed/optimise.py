"""Trust-region Newton steps, a check of the optimum, and restarts where the check fails."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from readlab.errors import ReadlabError
from readlab.stats.mixed.binomial import BinomialModel, BinomialState
from readlab.stats.mixed.covariance import Point
from readlab.stats.mixed.gaussian import GaussianModel, GaussianState

Model = GaussianModel | BinomialModel
State = GaussianState | BinomialState

TARGET_GAIN = 1e-9
VERIFIED_GAIN = 1e-5
_MAX_STEPS = 150
_APPROXIMATE_STEPS = 25
_STARTING_SDS = (0.5, 0.05, 5.0)
_SMALL_TABLE = 500
_DIFFERENCE = 1e-5


@dataclass(frozen=True)
class Optimum:
    state: State
    gain_left: float  # What the best step of unit length would still take off the criterion.

    @property
    def verified(self) -> bool:
        return self.gain_left < VERIFIED_GAIN

    @property
    def merit(self) -> float:
        """The criterion, with ties going to the point that passed the check."""
        return self.state.criterion + (0 if self.verified else 10 * VERIFIED_GAIN)


def minimise(model: Model) -> Optimum:
    """The best point reached. Further starts are tried until it passes the check.

    A small table's likelihood can have several optima, so that gets every start.
    """
    best = None
    for sd in _STARTING_SDS:
        start = Point(model.effects, sd * np.eye(model.effects.width), model.initial_beta)
        if state := _state_at(model, start, None):
            found = _descend(model, state if best else _rescale(model, state))
            if best is None or found.merit < best.merit - VERIFIED_GAIN:
                best = found
            if best.verified and model.effects.rows >= _SMALL_TABLE:
                break
    if best is None:
        raise ReadlabError("The model cannot be evaluated on these data at any starting point.")
    return best


def refine(model: Model, start: Point) -> State | None:
    """The optimum near a good start, found only as precisely as the check asks, if it passes."""
    state = _state_at(model, start, None)
    found = state and _descend(model, state, VERIFIED_GAIN)
    return found.state if found and found.verified else None


def exact_derivatives(state: State) -> tuple[np.ndarray, np.ndarray]:
    """The Hessian in the state's chart, and the derivatives of the fixed effects' covariance."""
    point, gradients, covariances = state.point, [], []
    near: Any = state
    for step in _DIFFERENCE * np.eye(point.size):
        neighbour = state.model.at(point.after(step), near)
        gradients.append(point.gradient(neighbour.slope, step) - point.gradient(state.slope))
        if isinstance(state, GaussianState) and isinstance(neighbour, GaussianState):
            covariances.append(neighbour.beta_covariance - state.beta_covariance)
    hessian = np.array(gradients) / _DIFFERENCE
    return (hessian + hessian.T) / 2, np.array(covariances) / _DIFFERENCE


def _state_at(model: Model, point: Point, near: Any) -> State | None:
    try:
        return model.at(point, near)
    except np.linalg.LinAlgError:
        return None


def _rescale(model: Model, state: State) -> State:
    """Find each variance's order of magnitude by fixed-point steps, where Newton's would crawl."""
    for _ in range(5):
        point, slope = state.point, state.slope
        ratios = slope.observed.diagonal() / np.maximum(slope.expected.diagonal(), 1e-12)
        ratios = np.clip(ratios, 1e-2, 1e4)
        root = np.sqrt(ratios)[:, None] * point.root
        trial = _state_at(model, Point(model.effects, root, point.beta), state)
        if trial is None or trial.criterion >= state.criterion:
            break
        state = trial
        if np.abs(np.log(ratios)).max() < 1:
            break
    return state


def _descend(model: Model, state: State, target: float = TARGET_GAIN) -> Optimum:
    radius, correction = 1.0, np.zeros((state.point.size, state.point.size))
    for count in range(_MAX_STEPS):
        point = state.point
        if count < _APPROXIMATE_STEPS:
            hessian = point.hessian(state.slope, state.information + correction)
        else:
            hessian = exact_derivatives(state)[0]
        quadratic = _Quadratic(point.gradient(state.slope), hessian)
        # Where a variance is zero but should grow, the chart curves down, so a gain is left.
        gain_left = quadratic.best_step(1.0)[1]
        if gain_left < target or count == _MAX_STEPS - 1:
            break
        trial, radius = _step(model, state, quadratic, radius)
        if trial is None:
            break
        if gain_left < 1:
            correction += _secant_update(state, trial, correction)
        state = trial
    return Optimum(state, gain_left)


def _step(
    model: Model, state: State, quadratic: "_Quadratic", radius: float
) -> tuple[State | None, float]:
    rounding = 1e-13 * max(abs(state.criterion), model.effects.rows)
    while radius > 1e-7:
        step, promised = quadratic.best_step(radius)
        trial = _state_at(model, state.point.after(step), state)
        gained = -np.inf if trial is None else state.criterion - trial.criterion + rounding
        length = float(np.linalg.norm(step))
        if gained < 0.25 * promised:
            radius = length / 3
        elif gained > 0.75 * promised:
            radius = max(radius, 2 * length)
        if gained > 0:
            return trial, radius
    return None, radius


def _secant_update(old: State, new: State, correction: np.ndarray) -> np.ndarray:
    """A symmetric rank-one term, so that the information explains the last change of gradient."""
    effects = old.model.effects
    step = new.point.coordinates - old.point.coordinates
    change = new.slope.in_coordinates(effects) - old.slope.in_coordinates(effects)
    information = (old.information + new.information) / 2
    miss = change - (information + correction) @ step
    scales = np.sqrt(np.abs(information.diagonal())) + 1e-12
    if abs(miss @ step) <= 0.05 * np.linalg.norm(miss / scales) * np.linalg.norm(step * scales):
        return np.zeros_like(correction)
    return np.outer(miss, miss) / (miss @ step)


class _Quadratic:
    def __init__(self, gradient: np.ndarray, hessian: np.ndarray) -> None:
        self.curvatures, self.axes = np.linalg.eigh(hessian)
        self.slopes = self.axes.T @ gradient

    def best_step(self, radius: float) -> tuple[np.ndarray, float]:
        """The step within `radius` that lowers the quadratic most, and by how much."""
        curvatures, slopes = self.curvatures, self.slopes
        # The margin keeps rounding errors from steering along directions that are flat.
        damped = curvatures + max(0.0, -curvatures[0]) + 1e-8
        for _ in range(50):
            step = -slopes / damped
            length = np.linalg.norm(step)
            if length <= 1.01 * radius:
                break
            damped = damped + (length / radius - 1) * length**2 / np.sum(step**2 / damped)
        if curvatures[0] < -1e-7 and length < radius:
            step[0] = np.copysign(np.sqrt(radius**2 - step[1:] @ step[1:]), step[0])
        return self.axes @ step, -float(slopes @ step + curvatures @ step**2 / 2)
