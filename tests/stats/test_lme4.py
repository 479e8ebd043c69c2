"""Agreement with lme4 and lmerTest, whose results lme4/make_expected.py recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import readlab
from tests.stats import dense
from tests.stats.designs import formula_cases, simulated_cases
from tests.stats.studies import study_cases

SIMULATED, FORMULAS, STUDIES = (
    json.loads((Path(__file__).parent / "lme4" / f"{group}.json").read_text())
    for group in ("simulated", "formulas", "studies")
)


@pytest.fixture(scope="module")
def cases():
    return simulated_cases() | formula_cases()


@pytest.fixture(scope="module")
def studies(corpora):
    return study_cases(corpora)


@pytest.mark.parametrize("name", SIMULATED | FORMULAS)
def test_a_simulated_design_gives_lme4s_results(cases, name):
    check(cases[name], (SIMULATED | FORMULAS)[name])


@pytest.mark.parametrize("name", STUDIES)
def test_a_studys_model_gives_lme4s_results(studies, name):
    check(studies[name], STUDIES[name])


def check(case, lme4):
    fit = readlab.fit(case.table, case.formula, **case.options)
    assert fit.converged
    assert (fit.n, fit.terms) == (lme4["n"], lme4["term"])
    assert fit.criterion < lme4["criterion"] + 1e-4
    if fit.criterion < lme4["criterion"] - 1e-3:
        # lme4 stopped short, so make sure that the lower criterion is real.
        assert fit.criterion == approx(dense.gaussian(fit)[0], abs=1e-5)
        return
    table = fit.coefficients
    assert (np.abs(table.estimate - lme4["estimate"]) < 0.01 * table.se).all()
    assert table.se.tolist() == approx(lme4["se"], rel=0.01)
    assert table.df.tolist() == approx(lme4["df"] or [np.inf] * len(table), rel=0.02)
    assert table.p.tolist() == approx(lme4["p"], abs=0.005)  # What 1% of an se can do.
    assert (fit.aic, fit.bic) == approx((lme4["aic"], lme4["bic"]), abs=1e-3)
    assert fit.fitted[:3].tolist() == approx(lme4["fitted"], abs=2e-3)
    assert fit.residuals[:3].tolist() == approx(lme4["residuals"], abs=2e-3)
    if not fit.solution.confounded:
        # glmer can stop just short of the boundary; the variances are compared either way.
        assert fit.singular == lme4["singular"] or (fit.singular and fit.family == "binomial")
        check_random_part(fit, lme4)


def check_random_part(fit, lme4):
    ours = {(g, term or None, None): value for g, term, value, _ in fit.variances.to_numpy()}
    ours |= {(g, other, term): value for g, term, other, value, _ in fit.correlations.to_numpy()}
    theirs = {tuple(row[:3]): row[3] for row in zip(*lme4["covariances"], strict=True)}
    assert ours == approx(theirs, rel=0.01, abs=1e-3 * max(theirs.values()) + 1e-6)
    effects = fit.random_effects.set_index(["group", "term", "level"]).sort_index()
    for group, term, level, estimate, sd in zip(*lme4["effects"], strict=True):
        found = effects.loc[group, term, level]
        assert (found.estimate, found.sd) == approx((estimate, sd), rel=0.01, abs=2e-3)
