import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import readlab
from readlab.errors import ReadlabError
from readlab.stats.power import power, simulation
from readlab.stats.power.resizing import resized
from readlab.stats.power.simulation import Simulation

MAXIMAL = "log(rt) ~ cond + (cond | reader) + (cond | item)"
INTERCEPTS = "log(rt) ~ cond + (1 | reader) + (1 | item)"


def latin_square(readers=12, items=8, conditions=2, words=1):
    """A simulated pilot, whose readers are numbered list by list."""
    random = np.random.default_rng(0)
    reader, item, word = np.indices((readers, items, words)).reshape(3, -1)
    cond = (reader * conditions // readers + item * conditions // items) % conditions
    logs = 6 + random.normal(0, 0.25, len(reader))
    for codes in (reader, item):
        effects = random.normal(0, [0.2, 0.15], (codes.max() + 1, 2))[codes]
        logs += effects[:, 0] + effects[:, 1] * (cond % 2)
    ids = {"reader": reader, "item": item, "word_index": word}
    return pd.DataFrame(ids | {"cond": np.array(list("abcd"))[cond], "rt": np.exp(logs)})


PILOT = latin_square()


def within_chance(found, expected):
    return abs(found.power - expected) < 3 * np.sqrt(expected * (1 - expected) / found.draws)


@pytest.mark.parametrize(("readers", "effect"), [(6, 0.25), (30, 0.08)])
def test_a_paired_design_has_the_power_of_the_noncentral_t(readers, effect):
    formula = "log(rt) ~ cond + (1 | reader) + (1 | reader:cond)"
    pilot = latin_square(readers=40)
    pilot["rt"] *= np.random.default_rng(1).lognormal(0, 0.1, (40, 2))[
        pilot.reader, (pilot.cond == "b") * 1
    ]
    variances = readlab.fit(pilot, formula).variances.set_index("group").variance
    se = np.sqrt(2 * (variances["reader:cond"] + variances["Residual"] / 4) / readers)
    limit, true_t = stats.t.ppf(0.975, readers - 1), stats.nct(readers - 1, effect / se)
    found = power(pilot, formula, "cond", effect=effect, sizes={"reader": readers}, draws=500)
    assert within_chance(found, true_t.sf(limit) + true_t.cdf(-limit))
    assert found.lower < found.power < found.upper and found.sizes["reader:cond"] == 2 * readers


def test_with_no_effect_power_is_alpha():
    found = power(PILOT, INTERCEPTS, "cond", effect=0, draws=600, alpha=0.1)
    assert within_chance(found, 0.1)
    assert found.to_dict()["exaggeration"] is None


def test_a_significant_estimate_exaggerates_as_a_truncated_normal_does():
    se = readlab.fit(PILOT, INTERCEPTS).standard_errors["condb"]
    estimates = np.abs(np.random.default_rng(0).normal(1, 1, 100_000))
    found = power(PILOT, INTERCEPTS, "condb", effect=-se, draws=500)
    assert found.exaggeration == approx(estimates[estimates > 1.99].mean(), rel=0.07)
    assert found.wrong_sign < 0.1


def test_each_draw_gets_the_verdict_of_a_whole_fit():
    pilot = readlab.fit(table := latin_square(24, 16), MAXIMAL)
    drawn = Simulation(pilot.design, pilot.solution, 1, alpha=0.3, seed=0)
    quick = drawn.run(range(30))
    fits = [readlab.fit(table.assign(rt=np.exp(drawn.response(i))), MAXIMAL) for i in range(30)]
    whole = pd.DataFrame([fit.coefficients.iloc[1] for fit in fits])
    assert quick["significant"].tolist() == (whole.p < 0.3).tolist()
    assert 3 < quick["significant"].sum() < 27
    assert (np.abs(quick["estimate"] - whole.estimate) < 0.001 * whole.se).all()


@pytest.mark.parametrize(("readers", "items"), [(4, 8), (20, 4), (28, 20)])
def test_other_sizes_keep_the_latin_square(readers, items):
    design = readlab.fit(latin_square(conditions=4), INTERCEPTS).design
    design = resized(resized(design, "reader", readers), "item", items)
    cond = design.predictors.fixed.values @ [0, 1, 2, 3]
    codes = {term.group: term.factor.codes for term in design.predictors.random}
    assert (
        pd.crosstab(codes["reader"], codes["item"]).to_numpy() == np.ones((readers, items))
    ).all()
    assert (pd.crosstab(codes["reader"], cond) == items / 4).all(axis=None)
    assert (pd.crosstab(codes["item"], cond) == readers / 4).all(axis=None)


def test_a_new_item_has_new_words():
    formula = "log(rt) ~ cond + (1 | reader) + (1 | item/word_index)"
    found = power(latin_square(words=3), formula, "cond", sizes={"item": 20}, draws=1)
    assert found.sizes == {"word_index:item": 60, "reader": 12, "item": 20}


@pytest.mark.parametrize("response", ["rt", "log(rt)", "I(-1000/rt)", "1/rt"])
@pytest.mark.parametrize("coding", ["treatment", "sum"])
def test_an_effect_in_ms_is_that_far_between_the_conditions(response, coding):
    formula, options = f"{response} ~ cond + (1 | reader)", {"contrasts": {"cond": coding}}
    found = power(PILOT, formula, "cond", effect="40 ms", draws=1, **options)
    pilot = readlab.fit(PILOT, formula, **options)
    truth = readlab.stats.power.with_coefficient(pilot, 1, found.effect)
    assert type(pilot)(pilot.design, truth).effects().response[0] == approx(40, rel=1e-4)
    assert found.response_effect == approx(40)


def test_the_number_of_cores_changes_nothing(monkeypatch):
    monkeypatch.setattr(simulation, "_WORTH_SHARING_SECONDS", 0)
    monkeypatch.setattr(simulation, "_BATCH_SECONDS", 0.02)
    one, two = (power(PILOT, MAXIMAL, "cond", effect=0.2, draws=30, jobs=n) for n in (1, 2))
    assert (
        one.to_dict()
        == two.to_dict()
        != power(PILOT, MAXIMAL, "cond", effect=0.2, draws=30, seed=1).to_dict()
    )


def test_a_binomial_models_power_grows_with_the_effect():
    options = {"family": "binomial", "sizes": {"reader": 40}, "draws": 15}
    formula = "I(rt > 400) ~ cond + (1 | reader)"
    none, large = (power(PILOT, formula, "cond", effect=x, **options).power for x in (0, 1.5))
    assert none < 0.25 and large > 0.9


@pytest.mark.parametrize(
    ("term", "options", "message"),
    [
        ("cnod", {}, "no coefficient 'cnod'"),
        ("cond", {}, "Name one of them: condb, condc, condd"),
        ("condb", {"effect": "large"}, "such as 0.05 or 30ms"),
        ("condb", {"effect": 30}, "write 30ms"),
        ("condb", {"sizes": {"readers": 9}}, "Did you mean 'reader'"),
        ("condb", {"sizes": {"reader": 1}}, "at least 2"),
        ("condb", {"sizes": {"reader": 10**9}}, "few enough"),
        ("condb", {"sizes": {"reader": 2.5}}, "whole numbers"),
    ],
)
def test_a_mistake_is_named(term, options, message):
    with pytest.raises(ReadlabError, match=message):
        power(latin_square(conditions=4), INTERCEPTS, term, **options)


def test_the_command_gives_a_curve(command, tmp_path):
    PILOT.to_csv(pilot := tmp_path / "pilot.csv", index=False)
    options = ["--effect", "-40ms", "--size", "reader=80,8", "--size", "item=16", "--draws", "30"]
    files = ["-o", tmp_path / "curve.csv", "--plot", tmp_path / "curve.png"]
    report = json.loads(command("power", pilot, INTERCEPTS, "cond", *options, *files, "--json")[1])
    small, large = report["curve"]
    assert (small["reader"], large["reader"], large["item"], report["draws"]) == (8, 80, 16, 30)
    assert small["power"] < report["lower"] < report["power"] == large["power"] <= report["upper"]
    assert pd.read_csv(tmp_path / "curve.csv").power.tolist() == [small["power"], large["power"]]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "the pilot's own estimate" in command("power", pilot, MAXIMAL, "cond", "--draws", "2")[1]
