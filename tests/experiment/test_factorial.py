"""The factorial analysis, against models and means that are computed by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t as student

import readlab
from readlab.errors import ReadlabError
from readlab.experiment import model
from readlab.experiment.samples import prepare
from readlab.experiment.settings import FactorialSettings
from readlab.experiment.times import condition_means, residual_times

DESIGN = {"factors": {"a": ["hard", "easy"], "b": None}, "critical": "verb"}


def samples(table, **settings):
    return prepare(table, FactorialSettings.checked(DESIGN | settings)).samples


def formula(table, **settings):
    settings = FactorialSettings.checked(DESIGN | settings)
    experiment = prepare(table, settings)
    return model.Plan(experiment.samples[0], experiment.design, settings).formula()


def test_each_region_gets_the_model_that_one_would_write(readings):
    result = readlab.factorial(readings, **DESIGN, spillover=1, measures=["rt", "accuracy"])
    coded = readings.assign(x=(readings["a"] == "hard") - 0.5, y=(readings["b"] == "long") - 0.5)
    right = "x * y + (x * y || reader) + (x * y || item)"
    by_hand = [
        readlab.fit(coded, f"log(rt) ~ {right}", where="region == verb"),
        readlab.fit(coded, f"log(rt) ~ {right}", where="region == 'next'"),
        readlab.fit(coded, f"accuracy ~ {right}", where="word_index == 1", family="binomial"),
    ]
    expected = pd.concat(fit.coefficients[1:] for fit in by_hand)
    for column in ("estimate", "se", "p"):
        assert list(result.effects[column]) == pytest.approx(list(expected[column]), abs=2e-3)
    assert list(result.models["region"]) == ["critical", "critical+1", "trial"]
    assert list(result.models["n"]) == [384] * 3
    assert list(result.coefficients["term"][1:3]) == ["a[hard-easy]", "b[long-short]"]
    least, middle, most = np.sort(expected["p"].to_numpy()[::3])
    holm = np.maximum.accumulate([3 * least, 2 * middle, most]).clip(max=1)
    assert sorted(result.tests["p_holm"][::3]) == pytest.approx(holm, abs=5e-3)
    assert result.warnings.empty


def test_the_critical_region_can_be_given_in_any_way(readings):
    expected = list(readings.loc[readings["region"] == "next", "rt"])
    offsets = readings["word_index"] - np.where(readings["b"] == "long", 3, 2)
    ways = [
        (readings, "verb"),
        (readings.assign(target=readings["word_index"] - offsets), "word_index == target"),
        (readings.assign(region=offsets.astype("Int64")), None),
        (readings.drop(columns="word_index"), "verb"),
        (readings.drop(columns="region").assign(word_index=offsets + 7), 7),
    ]
    for table, critical in ways:
        assert list(samples(table, critical=critical, spillover=1)[1].rows["rt"]) == expected


def test_a_regions_time_is_the_sum_of_all_of_its_words_or_missing(readings):
    table = readings.replace({"region": {"next": "verb"}})
    sums = table[table["region"] == "verb"].groupby(["reader", "item"], sort=False)["rt"].sum()
    assert list(samples(table)[0].rows["rt"]) == list(sums)
    first = table.index[table["region"] == "verb"][0]
    table.loc[first, "rt"] = 20
    assert list(samples(table, rows="rt > 50")[0].rows["rt"]) == list(sums[1:])
    # A word that was never fixated adds nothing to the total, unlike one whose time was excluded.
    eyes = table.assign(TFT=table["rt"].mask(table.index == first))
    assert samples(eyes, measures="TFT")[0].rows["TFT"].iloc[0] == table["rt"][first + 1]
    marked = eyes.assign(TFT_excluded=eyes["TFT"].isna())
    assert len(samples(marked, measures="TFT")[0].rows) == 383
    with pytest.raises(ReadlabError, match="FPRT cannot be computed"):
        samples(table.rename(columns={"rt": "FPRT"}), measures="FPRT")


def test_a_trial_column_tells_rereadings_apart_and_may_count_words(readings):
    counted = readings.assign(trial_index=range(len(readings)))
    assert len(samples(counted, measures="accuracy")[0].rows) == 384
    twice = pd.concat([readings.assign(trial=1), readings.assign(trial=2)])
    assert len(samples(twice)[0].rows) == 768


def test_a_word_that_no_one_has_a_row_for_keeps_its_place(readings):
    table = readings[(readings["region"] != "next") | (readings["item"] > 1)]
    assert 1 not in set(samples(table, spillover=1)[1].rows["item"])


def test_slopes_are_for_what_varies_within_readers_and_items(readings):
    group = readings["reader"].str[-1].isin(list("01234")).map({True: "young", False: "old"})
    table = readings.assign(age=group, kind=np.where(readings["item"] > 8, "p", "q"))
    assert formula(table, factors=["a", "age", "kind"]) == (
        "log(rt) ~ a * age * kind + diag(a * kind | reader) + diag(a * age | item)"
    )
    assert formula(table, factors="age").endswith("(1 | reader) + diag(age | item)")
    # With one item a condition, a reader's slope of the interaction is the residual.
    assert "diag(a + b | reader)" in formula(table[table["item"] <= 4])


def test_sentences_that_the_slopes_by_item_do_not_cover_get_an_intercept(readings):
    sentences = readings["item"].astype("str") + readings["condition"]
    table = readings.assign(sentence_id=sentences, cloze=pd.factorize(sentences)[0] ** 2 % 61)
    assert formula(table).endswith("| item)")
    result = readlab.factorial(table, **DESIGN, covariates="cloze")
    assert result.models["formula"][0].endswith("| item) + (1 | sentence_id)")
    assert result.tests["p_holm"].notna().all()


def test_own_contrasts_change_the_coefficients_and_no_test(readings):
    usual = readlab.factorial(readings, **DESIGN)
    own = readlab.factorial(readings, **DESIGN, contrasts={"a": "treatment"})
    assert "aeasy" in set(own.coefficients["term"])
    assert list(own.tests["p"]) == pytest.approx(list(usual.tests["p"]), rel=1e-3)
    assert "a had treatment contrasts" in own.methods and "a: hard" not in own.methods


def test_an_own_formula_is_fitted_as_written_and_its_lacking_slopes_are_named(readings):
    table = readings.rename(columns={"reader": "subj"}).assign(x=(readings["a"] == "hard") - 0.5)
    result = readlab.factorial(table, **DESIGN, formula="sqrt(rt) ~ x + (x | subj) + (1 | item)")
    assert list(result.models["lacking"]) == ["x by item"]
    assert "x by item" in result.warnings["warning"][0]
    assert list(result.tests["term"]) == ["x"] and result.means.empty
    assert "sum-coded" not in result.methods


def test_a_failed_fit_loses_slopes_in_the_stated_order(readings, monkeypatch):
    estimate = model.estimate

    def failing(design, ml):
        found = estimate(design, ml)
        return replace(found, failure="no optimum") if len(found.covariances) > 5 else found

    monkeypatch.setattr(model, "estimate", failing)
    result = readlab.factorial(readings, **DESIGN)
    assert result.models["removed"][0] == "a:b by item; a:b by reader; b by item"
    assert result.models["formula"][0].endswith("diag(a + b | reader) + diag(a | item)")
    assert "lost the slopes of a:b by item, a:b by reader and b by item." in result.methods


def test_no_claim_rests_on_a_model_that_never_converges(readings, monkeypatch):
    estimate = model.estimate
    monkeypatch.setattr(model, "estimate", lambda d, ml: replace(estimate(d, ml), failure="no"))
    result = readlab.factorial(readings, **DESIGN)
    assert result.tests["p_holm"].isna().all()
    assert result.results.endswith("did not converge, so no test is reported.")


def test_adding_an_effect_changes_nothing_but_its_estimate(readings):
    slower = readings.assign(rt=readings["rt"] * np.where(readings["a"] == "hard", 2, 1))
    before, after = (readlab.factorial(table, **DESIGN) for table in (readings, slower))
    assert after.models.equals(before.models)
    change = after.effects["estimate"] - before.effects["estimate"]
    assert list(change) == pytest.approx([np.log(2), 0, 0], abs=1e-5)


def test_within_reader_intervals_are_cousineau_and_moreys(readings):
    rows = readings[readings["region"] == "verb"]
    cells = rows.pivot_table("rt", "reader", "condition").to_numpy()
    normalised = cells - cells.mean(axis=1, keepdims=True) + cells.mean()
    margin = normalised.std(axis=0, ddof=1) * np.sqrt(4 / 3 / 24) * student.ppf(0.975, 23)
    found = condition_means(rows["rt"], rows["reader"], rows["condition"])
    assert list(found["mean"]) == pytest.approx(cells.mean(axis=0))
    assert list(found["upper"] - found["mean"]) == pytest.approx(margin)


def test_residual_times_come_from_each_readers_line_with_the_fillers(readings):
    table = readings.assign(a=readings["a"].mask(readings["item"] > 12))
    own = table[table["reader"] == "person3"]
    line = np.polyfit(own["word"].str.len(), own["rt"], 1)
    expected = own["rt"] - np.polyval(line, own["word"].str.len())
    assert list(residual_times(table, "rt")[own.index]) == pytest.approx(list(expected))
    (sample,) = samples(table, residual=True)
    found = sample.rows.loc[sample.rows["reader"] == "person3", "rt"]
    assert list(found) == pytest.approx(
        list(expected[(own["region"] == "verb") & own["a"].notna()])
    )
    assert (sample.measure.scale, sample.measure.unit) == ("raw", "residual ms")


def test_factors_can_be_made_from_the_conditions(readings):
    made = {"a": {"hard": ["w", "x"], "easy": ["y", "z"]}}
    (sample,) = samples(readings.drop(columns="a"), factors=made)
    assert list(sample.rows["a"]) == list(readings.loc[readings["region"] == "verb", "a"])


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ("condition != 'w'", "No trial is in the condition hard, long"),
        ("condition != 'w' or item > 6", "unbalanced: hard, long has 60 trials"),
        ("a == 'easy' or item > 4", "a varies within only 75% of the items"),
        ("region != 'verb' or item != 5", "No critical region was found in 4 versions"),
    ],
)
def test_a_fault_of_the_design_is_a_warning(readings, rows, warning):
    assert warning in str(readlab.factorial(readings.query(rows), **DESIGN))


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t, {"critical": None}, "Say which region is `critical`"),
        (lambda t: t, {"critical": "verv"}, "Did you mean 'verb'"),
        (lambda t: t, {"critical": "word_index != 3"}, "not next to each other"),
        (lambda t: t, {"spillover": 4}, r"Fewer than two readers .* critical\+3"),
        (lambda t: t, {"factors": {"a": ["hard", "esay"]}}, "Did you mean 'easy'"),
        (lambda t: t.assign(region=t["word_index"] + 1), {"critical": 3}, "both a region and"),
        (lambda t: t.assign(a=t["a"].mask(t["item"] == 1, "Hard")), {"factors": "a"}, "alike"),
        (lambda t: pd.concat([t.assign(m=1), t.assign(m=2)]), {}, "differ in m"),
        (lambda t: t.drop(columns="item"), {}, "which item"),
        (lambda t: t.assign(accuracy=1), {"measures": "accuracy"}, "no two different values"),
        (lambda t: t.assign(g=t["reader"] == "person1"), {"factors": "g"}, "Fewer than two read"),
    ],
)
def test_what_cannot_be_analysed_is_refused(readings, change, settings, message):
    with pytest.raises(ReadlabError, match=message):
        samples(change(readings), **settings)
