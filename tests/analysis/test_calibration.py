"""Models that readlab builds, and those that it fits beside a user's formula."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

import readlab
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY, no_words
from tests.analysis.running import analysed

WORDS = "(1 | sentence_id:word_index)"
NAIVE = "log(TFT) ~ noise + (1 | reader)"


def regression(corpus, measure="TFT", **settings):
    return analysed({"kind": "regression", "measures": [measure]} | settings, corpus)


def headlines(part):
    return {metric.name: metric for metric in part.metrics if metric.headline}


def test_with_no_formula_the_controls_have_the_predictors_lags_and_skips_are_left_out(simulated):
    part = regression(simulated, predictors=["cost"], spillover=1)
    table = part.result.table.set_index("term")
    lagged = {"word_length_prev1", "word_frequency_prev1", "cost_prev1"}
    assert set(table.index) == {"(Intercept)", "word_length", "word_frequency", "cost", *lagged}
    formula = table["formula"].iloc[0]
    assert formula.startswith("log(TFT) ~") and WORDS in formula and "|| reader)" in formula
    assert part.notes == [f"The model is {formula}"]
    assert table["calibrated"].all()
    assert table["estimate"]["cost"] == pytest.approx(0.1, abs=0.03)
    assert list(headlines(part)) == ["TFT/cost/t", "TFT/cost_prev1/t"]
    readings = simulated.readings
    skips, first = readings["TFT"].eq(0), readings["word_index"].eq(1)
    steps = part.result.details["rows"]
    assert steps["excluded"].tolist() == [0, skips.sum(), (first & ~skips).sum()]
    assert steps["remaining"].iloc[[0, -1]].tolist() == [len(readings), table["n"].iloc[0]]


def test_an_uncalibrated_formula_is_fitted_as_written_with_the_calibrated_one_beside_it(simulated):
    part = regression(simulated, formula=NAIVE, fitted_rows=["TFT > 0"])
    rows = simulated.joined().query("TFT > 0")
    written, calibrated = (
        readlab.fit(rows, formula).coefficients["statistic"][1]
        for formula in (NAIVE, f"{NAIVE} + {WORDS}")
    )
    assert abs(written) > 1.5 * abs(calibrated)
    found = {name: (metric.value, metric.marks) for name, metric in headlines(part).items()}
    assert found == {
        "TFT/noise/t": (pytest.approx(written), ("uncalibrated",)),
        "TFT/noise/calibrated_t": (pytest.approx(calibrated), ()),
    }


def test_a_spillover_term_gets_its_controls_in_the_calibrated_model(simulated):
    formula = f"log(TFT) ~ word_length + noise_prev1 + (1 | reader) + {WORDS}"
    table = regression(simulated, formula=formula, fitted_rows=["TFT > 0"]).result.table
    assert set(table["calibrated_formula"]) == {f"{formula} + word_length_prev1"}


def test_a_term_that_was_lost_marks_the_others(simulated):
    formula = f"log(TFT) ~ cost + I(2 * cost) + (1 | reader) + {WORDS}"
    part = regression(simulated, formula=formula, fitted_rows=["TFT > 0"])
    assert headlines(part)["TFT/cost/t"].marks == ("lost a term",)


@pytest.mark.parametrize(
    "model",
    [
        {"predictors": ["side"]},
        {"formula": "correct ~ side + (1 | reader) + (1 | item)", "family": "binomial"},
    ],
)
def test_a_trials_answer_counts_once(simulated, model):
    result = regression(simulated, "correct", **model).result
    side = result.table.set_index("term").loc["sidenear"]
    trials = simulated.joined().query("word_index == 1")
    expected = readlab.fit(trials, side["formula"], family="binomial").coefficients
    assert (side["n"], side["reported"]) == (240, True)
    assert side["statistic"] == pytest.approx(expected["statistic"].iloc[-1], rel=1e-3)
    assert result.details["rows"]["remaining"].iloc[-1] == 240


def test_word_means_need_no_readers(simulated):
    means = simulated.readings.query("TFT > 0").groupby(KEY, as_index=False)["TFT"].mean()
    corpus = Corpus(simulated.words, means)
    formula = "log(TFT) ~ word_length + cost"
    table = regression(corpus, formula=formula).result.table
    expected = smf.ols(formula.replace("log", "np.log"), corpus.joined()).fit()
    assert table["statistic"].tolist() == pytest.approx(expected.tvalues.tolist())
    pairs = {"kind": "word_correlations", "pairs": [["cost", "TFT"]]}
    r = np.corrcoef(simulated.words["cost"], means["TFT"])[0, 1]
    assert analysed(pairs, corpus).result.table["r"].tolist() == pytest.approx([r])
    built = regression(corpus, predictors=["cost"]).result.table
    assert "reader" not in built["formula"][0]
    assert built["estimate"].iloc[-1] == pytest.approx(0.1, abs=0.03)


def test_an_experiment_needs_no_words(simulated):
    trials = simulated.joined().query("word_index == 3 and TFT > 0")
    corpus = Corpus(no_words(), trials[["reader", "item", "side", "TFT"]].reset_index(drop=True))
    table = regression(corpus, predictors=["side"]).result.table
    assert table["term"].tolist() == ["(Intercept)", "sidenear"]
    means = analysed({"kind": "log_means", "measure": "TFT", "by": "side"}, corpus).public.table
    expected = np.log(trials["TFT"]).groupby(trials["side"]).mean()
    assert means["mean"].tolist() == pytest.approx(expected.tolist())
