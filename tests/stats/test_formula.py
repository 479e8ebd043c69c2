import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readlab.errors import ReadlabError
from readlab.expressions.syntax import deparse, parse
from readlab.stats.formula import columns_of
from readlab.stats.formula.design import build_designs
from tests.stats.designs import experiment

TABLE = experiment(0)


def design(formula, table=TABLE, **options):
    return next(build_designs(table, [formula], **options))


def test_columns_of_lists_each_column_once():
    formula = "log(rt) ~ scale(word.len, scale = F) * `a b` + आवृत्ति + (word.len || reader/item)"
    assert columns_of(formula) == ["rt", "word.len", "a b", "आवृत्ति", "reader", "item"]


@pytest.mark.parametrize(
    "term",
    [
        "I(__import__('pathlib').Path('made').touch())",
        "system('touch made')",
        "eval(\"open('made', 'w')\")",
        "I(x.to_csv('made'))",
        "log(x, out = x)",
        "{open('made', 'w')}",
    ],
)
def test_a_formula_cannot_run_code(term, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ReadlabError):
        design(f"y ~ {term}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ cnd", "no column 'cnd'. Did you mean 'cond'"),
        ("y ~ lg(z)", "Did you mean 'log'"),
        ("y ~ x +", "ends too early"),
        ("y ~ word length", "backticks"),
        ("x + (1 | reader)", "not a formula"),
        ("y ~ x + 1 | reader", "needs parentheses"),
        ("y ~ x^2", r"Write I\(x\^2\)"),
        ("y ~ x/100", r"inside I\(\)"),
        ("y ~ x * (1 | reader)", "cannot be part of an interaction"),
        ("y ~ (1 | reader + item)", "Cannot group by"),
        ("y ~ (x || reader) + (1 | reader)", "twice"),
        ("y ~ y + x", "also among the predictors"),
        ("y ~ log(cond)", "cond must be numbers"),
        ("y ~ log(x)", "undefined in .* of the rows, as where x is -"),
        ("y ~ I(log(x) > 0)", "undefined"),
        ("y ~ poly(a, 2)", "more distinct values"),
        ("y ~ factor(cond, levels = c('low', 'mid'))", "leaves out the level 'High'"),
        ("y ~ I(0 < x < 1)", "cannot be chained"),
        ("y ~ I(cond == c('low', 'mid'))", "Use %in%"),
        ("y ~ I(cond != 'Low')", "Did you mean 'low'"),
        ("y ~ relevel(factor(item), 2)", "in quotes"),
        ("y ~ relevel(cond, 'high')", "Did you mean 'High'"),
        ("y ~ " + "(" * 300 + "x" + ")" * 300, "at most 200"),
        ("y ~ " + "+".join(["x"] * 300), "at most 200"),
        ("y ~ " + "*".join("abcdefghijklmnop"), "at most 1,000 terms"),
        ("y ~ factor(x):factor(z)", "the limit is 2,000"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named(formula, message):
    with pytest.raises(ReadlabError, match=message):
        design(formula)


def test_the_deepest_formula_allowed_works():
    nested = design("y ~ " + "abs(" * 195 + "x" + ")" * 195)
    assert np.array_equal(nested.predictors.fixed.values[:, 1], TABLE.x.abs())


ATOMS = st.sampled_from(["x", "z", "cond", "reader", "1", "0", "2.5", "'low'", "TRUE", "`a`"])
OPERATORS = ["+", "-", "*", "/", ":", "^", "|", "||", "==", "!=", "<", "&", "%in%", "%%", ","]
FUNCTIONS = ["", "-", "!", "I", "log", "scale", "poly", "factor", "c", "relevel", "ifelse", "cbind"]
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner)
        | st.builds("{}({})".format, st.sampled_from(FUNCTIONS), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=600)
@given(EXPRESSIONS, st.sampled_from(["y ~ {}", "y ~ I({})", "{} ~ a", "y ~ (1 | factor({}))"]))
def test_any_formula_gives_finite_columns_or_a_message(expression, frame):
    formula = frame.format(expression)
    try:
        built = design(formula)
    except ReadlabError:
        return
    assert np.isfinite(built.predictors.fixed.values).all()
    assert built.response.shape == (len(TABLE),)
    assert parse(deparse(parse(formula))) == parse(formula)


@pytest.mark.parametrize("stray", ["#DIV/0!", "12 ms", "1,5"])
def test_numbers_with_a_stray_cell_do_not_become_a_factor(stray):
    table = TABLE.assign(x=TABLE.item.astype(str).mask(TABLE.index == 5, stray))
    with pytest.raises(ReadlabError, match=f"x holds numbers, but also the text '{stray}'"):
        design("y ~ x", table)
    assert len(design("y ~ factor(x)", table).predictors.fixed.names) == 11


def test_percentages_do_not_become_a_factor():
    with pytest.raises(ReadlabError, match=r"x holds numbers, but also the text '\d+%'"):
        design("y ~ x", TABLE.assign(x=TABLE.item.astype(str) + "%"))


def test_a_categorical_keeps_its_order_and_loses_its_unused_levels():
    levels = ["mid", "unused", "low", "High"]
    table = TABLE.assign(cond=pd.Categorical(TABLE.cond, levels))
    assert design("y ~ cond", table).predictors.fixed.names[1:] == ["condlow", "condHigh"]
    table["cond"] = table.cond.cat.as_ordered()
    assert design("y ~ cond", table).predictors.fixed.names[1:] == ["cond.L", "cond.Q"]


@pytest.mark.parametrize(
    "weights",
    [{3: 5, 2: -1, 1: -4}, pd.Series({3: 5, 2: -1, 1: -4}), [-4, -1, 5], [[-4], [-1], [5]]],
)
def test_own_contrasts_go_by_level_name_or_else_by_level_order(weights):
    table = TABLE.assign(dose=TABLE.item % 3 + 1)
    fixed = design("y ~ dose", table, contrasts={"dose": weights}).predictors.fixed
    assert fixed.names == ["(Intercept)", "dose1"]
    assert fixed.values[:, 1].tolist() == table.dose.map({1: -4, 2: -1, 3: 5}).tolist()


@pytest.mark.parametrize(
    ("contrasts", "message"),
    [
        ({"cnd": "sum"}, "Did you mean 'cond'"),
        ({"school": "sum"}, "no predictor in the formula called 'school'"),
        ({"cond": "summ"}, "Did you mean 'sum'"),
        ({"cond": {"low": 1, "mid": -1}}, "each level: High, low, mid"),
        ({"cond": [1, -1]}, "each level"),
        ({"cond": np.eye(3)}, "fewer contrasts"),
    ],
)
def test_a_mistake_in_contrasts_is_named(contrasts, message):
    with pytest.raises(ReadlabError, match=message):
        design("y ~ cond", contrasts=contrasts)


def test_conditions_treat_missing_values_as_r_does():
    table = pd.DataFrame({"y": [1.0, 2, 3, 4], "x": [1, np.nan, np.nan, -1], "g": list("aabb")})
    assert design("y ~ 1", table, where="x > 0 | g == 'b'").response.tolist() == [1, 3, 4]
    assert design("y ~ 1", table, where="!(x > 0)").response.tolist() == [4]
    assert design("y ~ 1", table, where="x != 1 & g %in% c('b')").response.tolist() == [4]
    scaled = design("y ~ scale(x > 0)", table).predictors.fixed.values[:, 1]
    assert scaled == pytest.approx([0.5**0.5, -(0.5**0.5)])


def test_a_number_selects_an_identifier_with_leading_zeros():
    table = TABLE.assign(reader=TABLE.reader.map("{:02}".format))
    assert design("y ~ 1", table, where="reader != 3").dropped == {"not reader != 3": 10}
    assert len(design("y ~ 1", table, where="!(reader %in% c(3, 12))").response) == 100


def test_a_row_is_dropped_only_if_a_variable_has_no_value_there():
    table = TABLE.assign(previous=TABLE.x.mask(TABLE.item <= 2))
    assert design("y ~ ifelse(item == 1, 0, previous)", table).dropped == {"missing previous": 12}
    assert design("y ~ ifelse(is.na(previous), 0, previous)", table).dropped == {}
    assert design("y ~ poly(previous, 2)", table).dropped == {"missing previous": 24}
    assert len(design("y ~ 1", table, where="!is.na(previous)").response) == 96


def test_levels_with_colons_stay_apart_in_an_interaction():
    table = pd.DataFrame({"y": [1.0, 2], "a": ["p:q", "p"], "b": ["r", "q:r"]})
    assert len(set(design("y ~ (1 | a:b)", table).predictors.random[0].factor.levels)) == 2
