"""The solver against dense algebra, finite differences and its own invariances."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.linalg import block_diag

import readlab
from readlab.stats.formula.design import build_designs
from readlab.stats.mixed import cholesky, layout, optimise, sparse_cholesky
from readlab.stats.mixed.binomial import BinomialModel
from readlab.stats.mixed.covariance import Point
from readlab.stats.mixed.estimates import Solver
from readlab.stats.mixed.gaussian import GaussianModel
from tests.stats import dense
from tests.stats.designs import experiment

SEEDS = st.integers(0, 10_000)
RANDOM_PARTS = st.sampled_from(
    [
        "(1 | reader)",
        "(x | reader) + (1 | item)",
        "(x + z || reader) + (0 + a | item)",
        "(1 | word) + (x | item) + (1 | school/pupil)",
    ]
)


def model_of(table, formula, family="gaussian", ml=False):
    (design,) = build_designs(table, [formula], family=family)
    layout = Solver(design).layout
    if family == "binomial":
        return BinomialModel(layout, design.response, design.trials)
    return GaussianModel(layout, design.response, ml)


def random_point(model, seed):
    random, width = np.random.default_rng(seed), model.effects.width
    return Point(model.effects, random.normal(size=(width, width)), model.initial_beta)


@settings(max_examples=25)
@given(SEEDS, RANDOM_PARTS, st.booleans())
def test_a_fit_equals_generalised_least_squares_at_its_variances(seed, part, ml):
    fit = readlab.fit(experiment(seed, repeats=2, keep=0.7), f"y ~ x + cond + {part}", ml=ml)
    criterion, beta, covariance = dense.gaussian(fit)
    assert fit.converged
    assert fit.criterion == approx(criterion, abs=1e-5)
    assert fit.estimates.to_numpy() == approx(beta, abs=1e-6)
    assert fit.covariance.to_numpy() == approx(covariance, abs=1e-6)


@settings(max_examples=25)
@given(SEEDS, RANDOM_PARTS, st.sampled_from([("y", "gaussian"), ("skip", "binomial")]))
def test_the_gradient_equals_finite_differences(seed, part, response):
    model = model_of(experiment(seed), f"{response[0]} ~ x + {part}", response[1], seed % 2)
    point = random_point(model, seed)
    differences = [
        (model.at(point.after(step)).criterion - model.at(point.after(-step)).criterion) / 2e-5
        for step in 1e-5 * np.eye(point.size)
    ]
    assert point.gradient(model.at(point).slope) == approx(differences, abs=1e-4)


@settings(max_examples=25)
@given(SEEDS, RANDOM_PARTS, st.sampled_from([0, 1, 40, 10_000]))
def test_both_factorisations_equal_dense_algebra(seed, part, slowdown):
    model = model_of(experiment(seed, readers=25, items=20, keep=0.2), f"y ~ {part}")
    effects, root = model.effects, random_point(model, seed).root
    z = np.column_stack([effects.times(unit) for unit in np.eye(effects.size)])
    scaled = z @ block_diag(
        *[root[g.span, g.span] for g in effects.groups for _ in range(g.levels)]
    )
    matrix = scaled.T @ scaled + np.eye(effects.size)
    blocks = effects.sandwich(root, model.cross)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sparse_cholesky, "_SPARSE_SLOWDOWN", slowdown)
        pattern = sparse_cholesky.SparsePattern(effects)
    inverse = np.linalg.inv(matrix)
    for factor in (
        cholesky.BorderedCholesky(effects, blocks),
        sparse_cholesky.SparseCholesky(pattern, blocks),
    ):
        assert factor.log_determinant == approx(np.linalg.slogdet(matrix)[1])
        assert np.allclose(factor.solve(z.T), inverse @ z.T)
        assert np.allclose(effects.row_forms(factor.inverse_blocks()), np.diag(z @ inverse @ z.T))


@pytest.mark.parametrize("response", [("y", "gaussian"), ("skip", "binomial")])
def test_the_sparse_path_gives_the_same_fit(monkeypatch, response):
    table = experiment(3, repeats=5)
    formula = f"{response[0]} ~ x + (1 | word) + (x | item) + (1 | reader)"
    expected = readlab.fit(table, formula, family=response[1]).coefficients
    monkeypatch.setattr(layout, "_FEW_OPERATIONS", 0)
    monkeypatch.setattr(layout, "_DENSE_SHARE", 2)
    found = readlab.fit(table, formula, family=response[1]).coefficients
    assert np.allclose(found.iloc[:, 1:], expected.iloc[:, 1:], rtol=1e-4)


@settings(max_examples=20)
@given(SEEDS, st.sampled_from([1e-6, 1e6]), st.sampled_from([0, 2000]), st.booleans())
def test_units_origins_and_row_order_change_nothing(seed, unit, origin, binomial):
    table = experiment(seed, repeats=5)
    moved = table.assign(x=(table.x + origin) * unit, y=(table.y + origin) / unit)
    moved = moved.sample(frac=1, random_state=seed)
    formula = f"{'skip' if binomial else 'y'} ~ x + (x | reader) + (1 | item)"
    family = "binomial" if binomial else "gaussian"
    first, second = (readlab.fit(t, formula, family=family) for t in (table, moved))
    assert second.converged
    assert second.singular == first.singular
    for name in ("statistic", "df"):
        assert second.coefficients[name][1] == approx(first.coefficients[name][1], rel=1e-3)


def test_a_start_at_zero_variance_is_not_taken_for_an_optimum():
    model = model_of(experiment(0, repeats=5), "y ~ x + (x | reader) + (1 | item)")
    stuck = model.at(Point(model.effects, np.zeros((3, 3)), model.initial_beta))
    assert np.abs(stuck.point.gradient(stuck.slope)).max() < 1e-6
    found = optimise._descend(model, stuck).state.criterion
    assert found == approx(optimise.minimise(model).state.criterion, abs=1e-6)
    assert found < stuck.criterion - 100


def test_a_search_that_is_cut_short_is_restarted_and_then_reported(monkeypatch, caplog):
    starts, descend = [], optimise._descend
    monkeypatch.setattr(optimise, "_MAX_STEPS", 1)
    monkeypatch.setattr(optimise, "_descend", lambda *given: starts.append(1) or descend(*given))
    fit = readlab.fit(experiment(0, repeats=5), "y ~ x + (x | reader)")
    assert len(starts) == 3
    assert not fit.converged and not fit.tables()["coefficients"].converged.any()
    assert "did NOT converge" in fit.summary() and "did NOT converge" in caplog.text


def test_a_balanced_design_gives_the_analysis_of_variance_even_with_a_huge_variance():
    table = experiment(1).assign(y=lambda rows: rows.y + 1000 * np.sin(rows.reader))
    fit = readlab.fit(table, "y ~ 1 + (1 | reader)")
    within, means = table.groupby("reader").y.var().mean(), table.groupby("reader").y.mean()
    assert fit.variances.variance.tolist() == approx([means.var() - within / 10, within], rel=1e-4)
    assert fit.coefficients.df[0] == approx(11, rel=1e-3)


def test_results_are_the_same_bytes_in_another_process_with_other_threads(monkeypatch):
    script = (
        "import readlab; from tests.stats.designs import experiment;"
        "print(readlab.fit(experiment(1, 60, 200), 'y ~ cond * x + (x | reader) + (x | item)')"
        ".to_dict())"
    )
    outputs = []
    for count in "12":
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", count)
        monkeypatch.setenv("PYTHONHASHSEED", count)
        outputs.append(subprocess.check_output([sys.executable, "-c", script]))
    assert outputs[0] == outputs[1]
