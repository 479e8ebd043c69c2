import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import readlab
from readlab.errors import ReadlabError
from tests.stats.designs import experiment

TABLE = experiment(0, repeats=5)


def test_dropped_rows_are_counted_by_reason():
    table = TABLE.assign(unused=np.nan)
    table.loc[:4, "rt"], table.loc[3:9, "x"], table.loc[9:11, "reader"] = 0, np.nan, np.nan
    fit = readlab.fit(table, "log(rt) ~ x + (1 | reader)", where="rt > 0")
    assert fit.dropped == {"not rt > 0": 5, "missing x": 5, "missing reader": 2}
    assert fit.fitted.index.tolist() == list(range(12, 600))
    assert fit.criterion == readlab.fit(TABLE[12:], "log(rt) ~ x + (1 | reader)").criterion
    assert "5 missing x" in str(fit)


@pytest.mark.parametrize(
    ("changes", "formula", "message"),
    [
        (
            {"rt": TABLE.rt.mask(TABLE.index < 3, 0)},
            "log(rt) ~ x",
            "3 of the rows, as where rt is 0",
        ),
        ({"reader": "anna"}, "y ~ (1 | reader)", "reader has only one level, 'anna'"),
        ({"cond": "low"}, "y ~ cond + (1 | reader)", "cond is constant"),
        ({"x": 2.0}, "y ~ scale(x) + (1 | reader)", "constant"),
        ({"x": 2.0}, "y ~ (x | reader)", "slope of x by reader cannot be estimated"),
        ({"y": 2.0}, "y ~ (1 | reader)", "response y is constant"),
        ({"y": 2 * TABLE.x}, "y ~ x + (1 | reader)", "predict the response exactly"),
        ({"y": 2 * TABLE.x}, "y ~ x", "predict the response exactly"),
        ({"row": TABLE.index}, "y ~ (1 | row)", "600 random effects for 600 rows"),
        ({"x": np.nan}, "y ~ x + (1 | reader)", "No rows are left to fit: 600 missing x"),
        ({"x": np.inf}, "y ~ x + (1 | reader)", "x is infinite"),
        ({"x": pd.Timestamp("2020")}, "y ~ x", "x must be numbers"),
    ],
)
def test_unusable_data_get_a_message_that_names_the_cause(changes, formula, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.fit(TABLE.assign(**changes), formula)


def test_collinear_and_constant_columns_are_left_out_and_named(caplog):
    table = TABLE.assign(total=1e6 * (TABLE.x + TABLE.z), one=0.1)
    fit = readlab.fit(table, "y ~ x + z + total + one + a + (1 | reader)")
    assert fit.collinear == ["total", "one"]
    assert "total is collinear" in caplog.text and "one is constant" in caplog.text
    assert fit.criterion == approx(readlab.fit(table, "y ~ x + z + a + (1 | reader)").criterion)


@pytest.mark.parametrize(
    ("formula", "groups"),
    [
        ("y ~ (1 | reader) + (1 | name) + (1 | item)", ["reader", "name"]),
        ("y ~ name + (1 | reader) + (1 | item)", ["reader"]),
        ("y ~ (older | reader) + (1 | item)", ["reader"]),
        ("y ~ older + (1 | reader) + (older | item)", []),
    ],
)
def test_variances_that_the_data_cannot_determine_are_pointed_out(formula, groups):
    table = TABLE.assign(name="r" + TABLE.reader.astype(str), older=TABLE.reader > 6)
    fit = readlab.fit(table, formula)
    assert fit.solution.confounded == groups
    assert ("not determined" in fit.summary()) == bool(groups)


def test_two_encodings_of_a_level_are_one_and_two_spellings_are_pointed_out(caplog):
    spellings = ["caf\u00e9", "cafe\u0301", "tea", "Tea ", "milk"]
    fit = readlab.fit(TABLE.assign(drink=[spellings[i] for i in TABLE.school]), "y ~ drink")
    assert fit.terms[1:] == ["drinkmilk", "drinktea", "drinkTea "]
    assert "drink has both 'tea' and 'Tea ' as levels" in caplog.text


@pytest.mark.parametrize("odd", ["", "s1 "])
def test_a_blank_or_padded_reader_is_pointed_out(odd):
    table = TABLE.assign(reader=("s" + TABLE.reader.astype(str)).mask(TABLE.index < 5, odd))
    assert f"reader has the level {odd!r}" in readlab.fit(table, "y ~ (1 | reader)").warnings[0]


def test_a_response_that_is_constant_within_groups_does_not_converge():
    fit = readlab.fit(TABLE.assign(y=np.sin(TABLE.reader)), "y ~ x + (1 | reader)")
    assert not fit.converged
    assert "no residual variance" in fit.summary()


def test_a_singular_fit_has_converged_and_is_valid_json():
    table = TABLE.assign(y=TABLE.y - TABLE.groupby("reader").y.transform("mean"))
    table["a"] -= table.groupby("reader").a.transform("mean")
    table["y"] -= table.groupby(["reader", "a"]).y.transform("mean")
    report = json.loads(
        json.dumps(readlab.fit(table, "y ~ (a | reader)").to_dict(), allow_nan=False)
    )
    assert report["converged"] and report["singular"]
    assert report["variances"][0]["sd"] == 0
    assert report["correlations"][0]["correlation"] is None


@pytest.mark.parametrize("random_part", ["", "+ (1 | reader)"])
def test_separation_is_no_convergence(random_part):
    table = TABLE.assign(skip=TABLE.skip.mask(TABLE.cond == "mid", 0))
    fit = readlab.fit(table, f"skip ~ x + cond {random_part}", family="binomial")
    assert not fit.converged
    assert "perfectly predicted by condmid (separation)" in fit.summary()
    json.dumps(fit.to_dict(), allow_nan=False)


def test_a_binomial_response_may_be_numbers_truth_values_levels_or_a_condition():
    table = TABLE.assign(truth=TABLE.skip == 1, answer=TABLE.skip.map({0: "no", 1: "yes"}))
    fits = [
        readlab.fit(table, f"{response} ~ x + (1 | reader)", family="binomial")
        for response in ("skip", "truth", "answer", "I(skip > 0)", "answer == 'yes'")
    ]
    assert len({fit.estimates["x"] for fit in fits}) == 1
    with pytest.raises(ReadlabError, match="0 or 1"):
        readlab.fit(table, "hits ~ x + (1 | reader)", family="binomial")


@pytest.mark.parametrize(
    ("response", "family", "model"), [("y", "gaussian", smf.ols), ("skip", "binomial", smf.logit)]
)
def test_a_formula_with_no_random_part_is_a_plain_regression(response, family, model):
    fit = readlab.fit(TABLE, f"{response} ~ x * z", family=family)
    expected = model(f"{response} ~ x * z", TABLE).fit()
    columns = [expected.params, expected.bse, expected.pvalues, expected.conf_int()]
    found = fit.coefficients[["estimate", "se", "p", "lower", "upper"]]
    assert found.to_numpy() == approx(np.column_stack(columns), rel=1e-4)
    assert fit.log_likelihood == approx(expected.llf)
    assert fit.to_dict()["groups"] == {} and "regression" in str(fit)


def test_intervals_use_each_terms_degrees_of_freedom():
    table = readlab.fit(TABLE, "y ~ x + z + (x | reader)").intervals(0.9)
    lower, upper = stats.t.interval(0.9, table.df, table.estimate, table.se)
    assert np.allclose(table.lower, lower) and np.allclose(table.upper, upper)


def test_predictions_keep_the_fits_scales_levels_and_groups():
    formula = "y ~ scale(z) + poly(x, 2) * cond + (scale(z) | reader) + (1 | item)"
    fit = readlab.fit(TABLE, formula, contrasts={"cond": "sum"})
    few = TABLE[(TABLE.cond == "mid") & (TABLE.item == 4)].astype({"reader": float})
    assert fit.predict(few).to_numpy() == approx(fit.fitted[few.index].to_numpy())
    population = fit.predict(few.drop(columns=["reader", "item"]), random=False)
    assert fit.predict(few.assign(reader=99, item=99)).tolist() == population.tolist()
    gaps = fit.predict(few.assign(z=few.z.where(few.x > 0)))
    assert gaps.isna().tolist() == (few.x <= 0).tolist()
    with pytest.raises(ReadlabError, match="no fitted level of cond called 'new'"):
        fit.predict(few.assign(cond="new"))


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("skip", "binomial")])
def test_r2_is_the_share_of_each_source_of_variance(response, family):
    fit = readlab.fit(TABLE, f"{response} ~ z + (z | reader)", family=family)
    intercept, slope, residual = [*fit.variances.variance, np.pi**2 / 3][:3]
    fixed = fit.estimates["z"] ** 2 * TABLE.z.var()
    random = intercept + slope * (TABLE.z**2).mean()
    random += 2 * fit.correlations.covariance[0] * TABLE.z.mean()
    assert fit.r2_marginal == approx(fixed / (fixed + random + residual))
    assert fit.r2_conditional == approx(1 - residual / (fixed + random + residual))


def test_the_summary_shows_what_lmertests_does():
    fit = readlab.fit(TABLE, "y~x+(x|reader)")
    assert "Formula: y ~ x + (x | reader)" in repr(fit)
    assert "Number of obs: 600, groups: reader, 12" in repr(fit)
    variance, effect = (line.split() for line in str(fit).splitlines() if line.split()[:1] == ["x"])
    shown = [*fit.variances.iloc[1, 2:], fit.correlations.correlation[0]]
    assert [float(cell) for cell in variance[1:]] == approx(shown, abs=0.005)
    assert [float(cell) for cell in effect[1:6]] == approx(
        fit.coefficients.loc[1, ["estimate", "se", "df", "statistic", "p"]].tolist(), rel=0.005
    )


@pytest.mark.parametrize("random_part", ["", "+ (1 | reader)", "+ (x | reader) + (1 | item)"])
@pytest.mark.parametrize("ties", [False, True], ids=["complete", "quasi-complete"])
@pytest.mark.parametrize("seed", range(3))
def test_a_number_that_sorts_the_outcomes_is_separation(random_part, ties, seed):
    table = experiment(seed, repeats=1 + 2 * seed)
    table["x"] = table.x.round() if ties else table.x
    table["b"] = (table.x > 0) | ((table.x == 0) & (table.skip == 1))
    fit = readlab.fit(table, f"b ~ x {random_part}", family="binomial")
    assert not fit.converged and "x (separation)" in fit.summary()
    json.dumps(fit.to_dict(), allow_nan=False)


def test_one_exception_ends_a_separation():
    table = TABLE.assign(b=(TABLE.x > 0) != (TABLE.x.rank() == len(TABLE) // 3))
    assert readlab.fit(table, "b ~ x + (1 | reader)", family="binomial").converged


def test_groups_that_sort_the_outcomes_are_separation():
    table = TABLE.assign(b=TABLE.x > (TABLE.reader - 6) / 4)
    assert not readlab.fit(table, "b ~ x + (1 | reader)", family="binomial").converged


def test_case_does_not_count_in_a_columns_name():
    shouting = TABLE.rename(columns=str.upper)
    formula = "log(rt) ~ cond + x + (1 | reader)"
    fit = readlab.fit(shouting, formula, where="z < 4", contrasts={"Cond": "sum"})
    same = readlab.fit(TABLE, formula, where="z < 4", contrasts={"cond": "sum"})
    assert fit.estimates.to_dict() == same.estimates.to_dict()
    assert fit.predict(TABLE).equals(same.predict(shouting))
    with pytest.raises(ReadlabError, match=r"as where .* is -"):
        readlab.fit(shouting, "log(x) ~ z")
