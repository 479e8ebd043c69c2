"""Fitting a design, and the estimates in the units of the user's columns."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial, wraps
from typing import ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from readlab.errors import ReadlabError
from readlab.expressions.syntax import deparse
from readlab.stats.formula.design import Design, RandomTerm
from readlab.stats.mixed.basis import Basis
from readlab.stats.mixed.binomial import BinomialModel
from readlab.stats.mixed.diagnostics import (
    check_counts,
    confounded_groups,
    separation,
    separation_by_groups,
)
from readlab.stats.mixed.gaussian import GaussianModel, GaussianState
from readlab.stats.mixed.layout import Layout
from readlab.stats.mixed.optimise import Model, State, exact_derivatives, minimise

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_blas = cache(ThreadpoolController)


def on_one_thread(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Threads would slow the many small products, and make the last digits depend on the cores."""

    @wraps(function)
    def limited(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with _blas().limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return limited


@dataclass(frozen=True)
class Estimates:
    """What a fit found. The callables cost extra work, which they do when first asked."""

    kept: list[int]  # The columns of the fixed-effects matrix that could be estimated.
    beta: np.ndarray  # For all columns, with 0 for those not kept.
    beta_covariance: Callable[[], np.ndarray]  # For the kept columns.
    freedom: Callable[[np.ndarray], np.ndarray]  # Of each row's combination of the kept columns.
    criterion: float
    ml: bool
    residual_variance: float  # 1 for a binomial model.
    failure: str | None  # Why the fit did not converge.
    singular: bool = False
    confounded: list[str] = field(default_factory=list)  # Groups whose variances are not unique.
    roots: list[np.ndarray] = field(default_factory=list)  # Of each random term's covariance.
    modes: list[np.ndarray] = field(default_factory=list)  # Levels × columns, likewise.
    mode_variances: Callable[[], list[np.ndarray]] = list

    @property
    def covariances(self) -> list[np.ndarray]:
        return [root @ root.T for root in self.roots]


def estimate(design: Design, ml: bool) -> Estimates:
    """Fit by REML or ML. Binomial models, and those with no random part, are always ML."""
    return Solver(design).estimate(design.response, ml)


class Solver:
    """Does once the work that is the same for any response to a design's predictors."""

    @on_one_thread
    def __init__(self, design: Design) -> None:
        self.design = design
        fixed, random = design.predictors.fixed.values, design.predictors.random
        # Rows that are multiplied by the roots of their weights have equal residual variances.
        self.scales = None if design.weights is None else np.sqrt(design.weights)
        if self.scales is not None:
            fixed = fixed * self.scales[:, None]
            random = [_scaled(term, self.scales) for term in random]
        self.basis = Basis.of(fixed)
        check_counts(design, len(self.basis.kept))
        self.fixed = fixed @ self.basis.transform
        if random:
            self.layout = Layout(self.fixed, random)
            self.confounded = confounded_groups(design, self.layout)

    def standardised(self, response: np.ndarray) -> np.ndarray:
        """A Gaussian response with neither an offset nor weights left to allow for."""
        response = response - self.design.predictors.offset
        return response if self.scales is None else response * self.scales

    @on_one_thread
    def estimate(self, response: np.ndarray, ml: bool) -> Estimates:
        design, trials = replace(self.design, response=response), self.design.trials
        if np.ptp(response if trials is None else response / trials) == 0:
            name = deparse(design.encoder.formula.response)
            raise ReadlabError(f"The response {name} is constant in the rows used.")
        if trials is None:
            response = self.standardised(response)
        if not design.predictors.random:
            found = _regression(replace(design, response=response), self.basis, self.fixed)
        else:
            model: Model
            if trials is None:
                model = GaussianModel(self.layout, response, ml)
            else:
                model = BinomialModel(self.layout, response, trials, design.predictors.offset)
            found = replace(_mixed(design, self.basis, model), confounded=self.confounded)
        if design.weights is None:
            return found
        return replace(found, criterion=found.criterion - float(np.log(design.weights).sum()))


def _scaled(term: RandomTerm, scales: np.ndarray) -> RandomTerm:
    return replace(
        term, columns=replace(term.columns, values=term.columns.values * scales[:, None])
    )


def _mixed(design: Design, basis: Basis, model: Model) -> Estimates:
    effects, ml = model.effects, model.ml
    optimum = minimise(model)
    state, point = optimum.state, optimum.state.point
    failure = None if optimum.verified else "no start led to a point that is verifiably an optimum"
    if not isinstance(state, GaussianState):
        failure = separation_by_groups(design, state.probabilities, point.sds) or failure
        # A verified optimum at which no outcome is nearly certain cannot be separated.
        if failure or np.abs(state.probabilities - 0.5).max() > 0.499:
            failure = separation(design, basis, state.model.fixed) or failure
    elif failure and point.sds.max() > 1e3:
        failure = "the random effects predict the response exactly, leaving no residual variance"

    root = point.root * ~point.vanishing
    modes = effects.each_level(root @ root.T, state.scores)
    roots = [p.transform @ root[p.span, p.span] for p in effects.placements]
    transform = basis.transform[basis.kept]
    derivatives = cache(partial(exact_derivatives, state))
    # The REML criterion, unlike the deviance, depends on the units of the fixed effects.
    units = 0 if ml else -2 * np.log(np.abs(transform.diagonal())).sum()
    return Estimates(
        kept=basis.kept,
        beta=basis.transform @ state.beta,
        beta_covariance=cache(partial(_beta_covariance, state, transform)),
        freedom=lambda rows: satterthwaite(state, derivatives, rows @ transform),
        criterion=float(state.criterion + units),
        ml=ml,
        residual_variance=float(state.variance),
        failure=failure,
        singular=bool(point.vanishing.any()),
        roots=[np.sqrt(state.variance) * part for part in roots],
        modes=[p.group.part(modes)[:, p.within] @ p.transform.T for p in effects.placements],
        mode_variances=partial(_mode_variances, state),
    )


@np.errstate(over="ignore")  # Separated outcomes have huge log odds.
def _regression(design: Design, basis: Basis, fixed: np.ndarray) -> Estimates:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.regression.linear_model import OLS

    if not basis.kept:
        raise ReadlabError("The model has no effects to estimate.")
    if design.trials is None:
        result = OLS(design.response, fixed).fit()
        freedom, failure = result.df_resid, None
        if result.ssr <= 1e-24 * (design.response @ design.response):
            raise ReadlabError("The fixed effects predict the response exactly.")
    else:
        outcomes = np.column_stack([design.response, design.trials - design.response])
        with warnings.catch_warnings(action="ignore"):  # Separation is diagnosed below.
            result = GLM(outcomes, fixed, Binomial(), design.predictors.offset).fit(tol=1e-10)
        freedom, failure = np.inf, None if result.converged else "the iteration limit was reached"
        failure = separation(design, basis, fixed) or failure
    transform = basis.transform[basis.kept]
    return Estimates(
        kept=basis.kept,
        beta=basis.transform @ result.params,
        beta_covariance=lambda: transform @ result.cov_params() @ transform.T,
        freedom=lambda rows: np.full(len(rows), float(freedom)),
        criterion=-2 * float(result.llf),
        ml=True,
        residual_variance=float(result.scale),
        failure=failure,
    )


def _parameter_covariance(hessian: np.ndarray) -> np.ndarray:
    """Twice the inverse Hessian, without the directions that the data say nothing about."""
    curvatures, axes = np.linalg.eigh(hessian)
    informed = curvatures > 1e-4
    return 2 * (axes[:, informed] / curvatures[informed]) @ axes[:, informed].T


@on_one_thread
def _beta_covariance(state: State, transform: np.ndarray) -> np.ndarray:
    if isinstance(state, GaussianState):
        return transform @ state.beta_covariance @ transform.T
    # As in glmer, this allows for the uncertainty of the variances.
    hessian, split = exact_derivatives(state)[0], state.point.size - len(transform)
    mixed = hessian[:split, split:]
    through_variances = mixed.T @ _parameter_covariance(hessian[:split, :split]) @ mixed / 2
    return 2 * transform @ np.linalg.inv(hessian[split:, split:] - through_variances) @ transform.T


@on_one_thread
def satterthwaite(
    state: State, derivatives: Callable[[], tuple[np.ndarray, np.ndarray]], transform: np.ndarray
) -> np.ndarray:
    """Twice each squared variance over the variance of that variance, by the delta method."""
    if not isinstance(state, GaussianState):
        return np.full(len(transform), np.inf)
    hessian, changes = derivatives()
    variances = np.sum(transform @ state.beta_covariance * transform, axis=1)
    slopes = np.sum(transform @ changes * transform, axis=2) / variances
    uncertainty = np.sum(slopes * (_parameter_covariance(hessian) @ slopes), axis=0)
    # The profiled residual variance is independent of the rest, and adds a term of its own.
    return 2 / (uncertainty + 2 / state.model.freedom)


@on_one_thread
def _mode_variances(state: State) -> list[np.ndarray]:
    effects = state.model.effects
    blocks = zip(effects.pairs, state.marginal.conditional_covariance(), strict=True)
    own = {id(pair.first): block for pair, block in blocks if pair.is_diagonal}
    variances = []
    for place in effects.placements:
        block = own[id(place.group)][:, place.within, place.within]
        variances.append(state.variance * np.sum(place.transform @ block * place.transform, axis=2))
    return variances
