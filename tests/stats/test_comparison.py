import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

import readlab
from readlab.errors import ReadlabError
from readlab.stats.comparison import (
    adjust_p,
    held_out_gain,
    likelihood_ratio_test,
    parametric_bootstrap,
)
from readlab.stats.comparison.held_out import sign_flip_p
from readlab.stats.comparison.predictive import log_predictive
from readlab.stats.formula.design import build_designs
from readlab.stats.mixed.estimates import estimate
from readlab.stats.mixed.result import Fit
from tests.stats import dense
from tests.stats.designs import experiment

TABLE = experiment(0, readers=15, items=24, repeats=2, slope_sd=0.1)
TABLE["noise"] = np.random.RandomState(99).normal(size=len(TABLE))
BASELINE = "y ~ z + (1 | reader) + (1 | item)"


def test_a_likelihood_ratio_test_refits_by_ml_on_the_rows_that_all_models_have():
    table = TABLE.assign(x=TABLE.x.mask(TABLE.index < 50))
    result = likelihood_ratio_test(table, BASELINE, ["cond", "x"])
    small, large = (readlab.fit(table[50:], BASELINE + more, ml=True) for more in ("", "+ cond"))
    assert result.statistic[0] == approx(small.criterion - large.criterion)
    assert result.p[0] == approx(stats.chi2.sf(result.statistic[0], 2))
    assert result[["df", "n", "dropped"]].to_numpy().tolist() == [[2, 670, 50], [1, 670, 50]]
    assert result.attrs["dropped"] == {"missing x": 50}


def test_random_terms_can_be_tested_too():
    result = likelihood_ratio_test(TABLE, "y ~ x + (x || reader)", "y ~ x + (x | reader)")
    assert result.df[0] == 1
    assert likelihood_ratio_test(TABLE, "y ~ x", "(1 | reader)").p[0] < 1e-6


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("y ~ x + a + (1 | reader) + (1 | item)", "not nested"),
        ("y ~ z + (x | reader) + (1 | word)", "not nested"),
        ("(z | reader)", "repeats a random effect by reader"),
        ("I(2 * z)", "adds nothing"),
        ("log(rt) ~ z + x + (1 | reader) + (1 | item)", "only for one response"),
    ],
)
def test_models_that_a_likelihood_ratio_cannot_compare_are_refused(model, message):
    with pytest.raises(ReadlabError, match=message):
        likelihood_ratio_test(TABLE, BASELINE, model)


def test_a_bootstrapped_test_agrees_with_chi_square_in_a_large_sample():
    exact = likelihood_ratio_test(TABLE, BASELINE, ["noise", "x"])
    drawn = likelihood_ratio_test(TABLE, BASELINE, ["noise", "x"], draws=99)
    assert drawn.p.tolist() == [approx(exact.p[0], abs=0.12), 0.01]


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("skip", "binomial")])
def test_the_bootstrap_is_seeded_and_recovers_the_standard_errors(response, family):
    fit = readlab.fit(TABLE, f"{response} ~ x + (1 | reader) + (1 | item)", family=family)
    drawn = parametric_bootstrap(fit, draws=100, seed=1)
    assert drawn.failed == 0
    assert drawn.intervals.se[:2].tolist() == approx(fit.standard_errors.tolist(), rel=0.25)
    assert drawn.intervals.estimate.between(drawn.intervals.lower, drawn.intervals.upper).all()
    assert parametric_bootstrap(fit, draws=3, seed=1).draws.equals(drawn.draws[:3])
    assert not parametric_bootstrap(fit, draws=3, seed=2).draws.equals(drawn.draws[:3])


def fit_and_rest(formula, family="gaussian"):
    """A fit to all items but the last three, and the design of those."""
    (design,) = build_designs(TABLE, [formula], family=family)
    held_out = (TABLE.item > 21).to_numpy()
    training = design.take(~held_out)
    return Fit(training, estimate(training, ml=False)), design.take(held_out), TABLE[held_out]


def test_a_held_out_sentence_has_the_multivariate_normal_density():
    fit, new, rows = fit_and_rest("y ~ x + (x | reader) + (x | item) + (1 | word)")
    unseen = {"reader": 0, "item": 1, "word": ~rows.word.isin(TABLE.word[TABLE.item <= 21])}
    assert 0 < unseen["word"].mean() < 1
    parts = zip(new.predictors.random, dense.random_covariance(fit, new.predictors), strict=True)
    covariance = sum(part * np.asarray(unseen[term.group]) for term, part in parts)
    covariance += fit.solution.residual_variance * np.eye(len(rows))
    expected = [
        stats.multivariate_normal.logpdf(
            rows.y[own], fit.predict(rows)[own], covariance[own][:, own]
        )
        for own in (rows.item.to_numpy() == item for item in (22, 23, 24))
    ]
    assert log_predictive(fit, new, rows.item.to_numpy() - 22) == approx(expected)


def test_a_held_out_binomial_sentence_is_close_to_the_integral():
    fit, new, rows = fit_and_rest("skip ~ x + (1 | reader) + (1 | item)", "binomial")
    own = rows[rows.item == 22]
    log_odds, sd = stats.logistic.ppf(fit.predict(own)), fit.variances.sd[0]

    def density(effect):
        chances = stats.bernoulli.pmf(own.skip, expit(log_odds + effect))
        return chances.prod() * stats.norm.pdf(effect, scale=sd)

    expected = np.log(integrate.quad(density, -5, 5, epsabs=0)[0])
    assert log_predictive(fit, new, rows.item.to_numpy() - 22)[0] == approx(expected, abs=0.01)


def test_the_gain_is_that_of_fits_that_never_saw_the_sentence():
    table = TABLE[TABLE.item <= 6]

    def score(formula, item):
        fit, own = readlab.fit(table[table.item != item], formula), table[table.item == item]
        return stats.norm.logpdf(own.y, fit.predict(own), fit.variances.sd.iloc[-1]).sum()

    gains = [score("y ~ x + (1|reader)", i) - score("y ~ (1|reader)", i) for i in range(1, 7)]
    result = held_out_gain(table, "y ~ (1|reader)", "x", by="item", folds=6)
    per_row = np.array(gains) / 30
    assert (result.gain[0], result.se[0]) == approx((per_row.mean(), stats.sem(per_row)))
    assert result.upper[0] == approx(stats.ttest_1samp(per_row, 0).confidence_interval().high)


def test_a_real_predictor_gains_and_noise_does_not_whatever_the_row_order():
    models = {"real": "x", "noise": "noise", "same": "I(2 * z)"}
    result = held_out_gain(TABLE, BASELINE, models, by="item", folds=4)
    assert result.lower[0] > 0 and result.p_holm[0] < 0.01
    assert result.p[1] > 0.05 and result.p[2] > 0.05
    shuffled = TABLE.sample(frac=1, random_state=0).set_index("cond")
    again = held_out_gain(shuffled, BASELINE, models, by="item", folds=4)
    assert again.gain.tolist() == approx(result.gain.tolist(), abs=1e-6)


def test_the_permutation_test_approaches_the_exact_one():
    gains = np.random.RandomState(1).normal(0.5, 1, 12)
    exact = stats.permutation_test(
        [gains], np.sum, permutation_type="samples", alternative="greater"
    )
    assert sign_flip_p(gains, 100_000, np.random.default_rng(0)) == approx(exact.pvalue, abs=0.005)


def test_corrections_equal_rs_p_adjust():
    p = [0.01, np.nan, 0.04, 0.03, 0.5]
    assert adjust_p(p) == approx([0.04, np.nan, 0.09, 0.09, 0.5], nan_ok=True)
    assert adjust_p(p, "fdr") == approx([0.04, np.nan, 0.16 / 3, 0.16 / 3, 0.5], nan_ok=True)
    with pytest.raises(ReadlabError, match="between 0 and 1"):
        adjust_p([2.0])


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("fdr", "fdr_bh")])
def test_corrections_are_those_of_statsmodels(ours, theirs):
    p = np.random.default_rng(0).beta(0.3, 2, 40).round(2)
    assert readlab.adjust_p(p, ours) == approx(multipletests(p, method=theirs)[1])
    assert np.isnan(readlab.adjust_p([np.nan], ours)).all()
