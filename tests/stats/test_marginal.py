"""F tests, marginal means and contrasts, against results recorded from lmerTest and emmeans."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from statsmodels.stats.anova import anova_lm

import readlab
from readlab.corpus.fetching import fetch
from readlab.errors import ReadlabError
from tests.stats.designs import experiment
from tests.stats.marginal_designs import differences, factorial_cases, marginal_cases

MARGINAL, FACTORIAL = (
    json.loads((Path(__file__).parent / "lme4" / f"{group}.json").read_text())
    for group in ("marginal", "factorial")
)
LIMITS = {"estimate": 0.01, "se": 0.01, "statistic": 0.01, "df": 0.02, "criterion": 1e-3}
TABLE = experiment(3, readers=16, items=12, repeats=2, keep=0.8)
TABLE["type"] = np.where(TABLE.b > 0, "object", "subject")
GROUPS = "(1 | reader) + (1 | item)"


@pytest.fixture(scope="module")
def cases():
    return marginal_cases()


@pytest.fixture(scope="module")
def experiments(corpora, tmp_path_factory):
    if not (corpora / "factorial").is_dir():
        if not (mirror := os.environ.get("READLAB_MIRROR")):
            pytest.skip("needs `readlab fetch factorial`, or READLAB_MIRROR")
        corpora = tmp_path_factory.mktemp("factorial")
        fetch(corpora, Path(mirror), ["factorial"])
    return factorial_cases(corpora)


def past_the_limits(case, recorded):
    return {name: x for name, x in differences(case, recorded).items() if not x <= LIMITS[name]}


@pytest.mark.parametrize("name", MARGINAL)
def test_a_simulated_design_gives_rs_results(cases, name):
    assert past_the_limits(cases[name], MARGINAL[name]) == {}


@pytest.mark.parametrize("name", FACTORIAL)
def test_a_real_experiment_gives_rs_results(experiments, name):
    assert past_the_limits(experiments[name], FACTORIAL[name]) == {}


def test_without_random_effects_the_tests_are_the_classical_ones():
    ours = readlab.fit(TABLE, "y ~ cond * type + x", weights="z").anova().set_index("term")
    model = smf.wls("y ~ C(cond, Sum) * C(type, Sum) + x", TABLE, weights=TABLE.z).fit()
    theirs = anova_lm(model, typ=3).rename(index=lambda name: re.sub(r"C\(|, Sum\)", "", name))
    assert ours.statistic.to_dict() == approx(theirs.F[ours.index].to_dict())
    assert ours.p.to_dict() == approx(theirs["PR(>F)"][ours.index].to_dict())


def test_nesting_leaves_the_outer_factors_test_as_it_is():
    nested, crossed = (readlab.fit(TABLE, f"y ~ type {x} cond + {GROUPS}").anova() for x in "/*")
    assert nested.iloc[0, 1:].tolist() == approx(crossed.iloc[0, 1:].tolist(), rel=1e-4)


@pytest.mark.parametrize("scheme", ["sum", "helmert", "sdif", "poly"])
def test_contrasts_change_neither_tests_nor_means(scheme):
    formula = f"y ~ cond * type + {GROUPS}"
    plain, coded = (readlab.fit(TABLE, formula, contrasts=c) for c in (None, {"cond": scheme}))
    pd.testing.assert_frame_equal(plain.anova(), coded.anova(), rtol=1e-4)
    pd.testing.assert_frame_equal(plain.means("cond"), coded.means("cond"), rtol=1e-4)


@pytest.mark.parametrize(
    ("response", "mean"),
    [
        ("rt", np.mean),
        ("scale(rt)", np.mean),
        ("log10(rt)", stats.gmean),
        ("log(rt/1000, 3)", stats.gmean),
        ("log(rt + 5)", lambda rt: stats.gmean(rt + 5) - 5),
        ("I(-1000/rt)", stats.hmean),
        ("1/rt", stats.hmean),
        ("I(rt^-0.5)", lambda rt: stats.pmean(rt, -0.5)),
    ],
)
def test_means_and_effects_come_back_in_ms(response, mean):
    fit, expected = readlab.fit(TABLE, f"{response} ~ type"), TABLE.groupby("type").rt.agg(mean)
    means, (_, effect) = fit.means("type"), *fit.effects().iterrows()
    assert means.response.tolist() == approx(expected.tolist())
    assert ((means.response_lower < means.response) & (means.response < means.response_upper)).all()
    assert effect.contrast == "subject - object"
    assert effect.response == approx(expected["subject"] - expected["object"])
    assert effect.response / effect.response_se == approx(
        np.sign(effect.response) * abs(effect.statistic), rel=0.05
    )


@pytest.mark.parametrize("contrasts", [None, {"type": "sum"}])
def test_an_effect_has_its_coefficients_sign_and_test(contrasts):
    fit = readlab.fit(TABLE, f"log(rt) ~ type + a + x + type:x + {GROUPS}", contrasts=contrasts)
    effects = fit.effects().set_index("term")
    assert effects.contrast["a"] == "0.5 - (-0.5)"
    ours = effects.statistic[["a", "type:x"]].tolist()
    assert ours == approx(fit.coefficients.statistic[[2, 4]].tolist())


def test_your_own_weights_and_values():
    fit = readlab.fit(TABLE, f"y ~ cond * x + {GROUPS}")
    at = {"X": [-1, 2]}
    means = fit.means("cond:x", at=at).set_index(["x", "cond"]).estimate
    own = fit.compare("cond | x", weights={"mid": {"mid": 1, "low": -0.5, "High": -0.5}}, at=at)
    expected = [means[x]["mid"] - (means[x]["low"] + means[x]["High"]) / 2 for x in (-1, 2)]
    assert own.estimate.tolist() == approx(expected)
    assert own.p_holm.min() == approx(2 * own.p.min())


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ("reader", {}, "no predictor among the fixed effects called 'reader'"),
        ("cond | cond", {}, "only once"),
        ("cond", {"at": {"cond": "med"}}, "Did you mean 'mid'"),
        ("cond", {"at": {"x": "long"}}, "only at numbers"),
        ("cond", {"weights": {"own": {"lo": 1}}}, "Did you mean 'low'"),
    ],
)
def test_a_mistake_is_named(what, options, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.fit(TABLE, "y ~ cond + x + (1 | reader)").compare(what, **options)


def test_a_mean_of_several_rows_with_its_count_as_weight_stands_for_them():
    cells = TABLE.groupby(["reader", "type"], as_index=False).skip.agg(["mean", "size"])
    whole = readlab.fit(TABLE, "skip ~ type + (1 | reader)", family="binomial")
    rounded = cells.round(3)
    means = readlab.fit(rounded, "mean ~ type + (1 | reader)", family="binomial", weights="size")
    assert means.estimates.tolist() == approx(whole.estimates.tolist(), abs=1e-4)


def test_an_offset_is_a_coefficient_fixed_at_one():
    fit = readlab.fit(TABLE, f"y ~ a + {GROUPS}", offset="x")
    moved = readlab.fit(TABLE, f"I(y - x) ~ a + {GROUPS}")
    assert fit.criterion == approx(moved.criterion)
    assert fit.predict(TABLE).tolist() == approx((moved.fitted + TABLE.x).tolist())
    assert readlab.likelihood_ratio_test(TABLE, fit.formula, f"y ~ a + x + {GROUPS}").df[0] == 1
    with pytest.raises(ReadlabError, match="not nested"):
        readlab.likelihood_ratio_test(TABLE, fit.formula, f"y ~ a + z + {GROUPS}")


def test_the_unit_of_weights_changes_nothing():
    def results(weights):
        formula = f"y ~ a + {GROUPS}"
        fit = readlab.fit(TABLE, formula, weights=weights)
        drawn = readlab.parametric_bootstrap(fit, draws=3).draws["a"]
        gain = readlab.held_out_gain(TABLE, formula, "x", weights=weights, folds=3).gain[0]
        return [fit.criterion, *fit.coefficients.df, *drawn, gain]

    assert results("z") == approx(results("1000 * z"), rel=1e-3)
    with pytest.raises(ReadlabError, match="above 0"):
        results("x")


def test_only_diag_takes_the_correlations_from_a_factors_slopes():
    diagonal, doubled = (
        readlab.fit(TABLE, f"y ~ cond + {term}")
        for term in ("diag(cond | reader)", "(cond || reader)")
    )
    assert (len(diagonal.variances), len(diagonal.correlations)) == (4, 0)
    assert (len(doubled.variances), len(doubled.correlations)) == (5, 3)
    assert diagonal.predict(TABLE).tolist() == approx(diagonal.fitted.tolist())
