import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import readlab
from readlab.analysis.ranking import Ranking
from readlab.analysis.regression import Regression
from readlab.analysis.robustness import Robustness
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY, as_words
from tests.analysis.running import analysed, figures, parts_of

BASELINE = "log({measure}) ~ 1 + (1 | reader) + (1 | sentence_id:word_index)"


@pytest.fixture(scope="module")
def study():
    """Simulated times that rise with `strong`, and with `late` on the word before."""
    random = np.random.default_rng(0)
    words = as_words(["a b c d e f"] * 30)
    columns = {name: random.normal(size=len(words)) for name in ("strong", "late", "noise")}
    predictors = words[KEY].assign(**columns)
    before = predictors.groupby("sentence_id")["late"].shift().fillna(0)
    effect = 0.2 * predictors["strong"] + 0.1 * before
    readers = pd.DataFrame({"reader": range(8), "speed": random.normal(5, 0.2, 8)})
    rows = words[KEY].assign(effect=effect).merge(readers, how="cross")
    rt = np.exp(rows["effect"] + rows["speed"] + random.normal(0, 0.2, len(rows)))
    readings = rows[["reader", *KEY]].assign(rt=rt, other=rt.sample(frac=1, random_state=1).array)
    return Corpus(words, readings), predictors


def ranked(corpus, predictors, ahead=(), **options):
    ranking = Ranking(measures=["rt"], predictors=["noise", "late", "strong"], **options)
    return analysed(ranking, corpus, predictors, ahead=ahead).result.table.set_index("predictor")


def test_predictors_are_ranked_by_their_true_effects_and_spillover_counts(study):
    table = ranked(*study, spillover=1, folds=3)
    assert table["rank"].to_dict() == {"strong": 1, "late": 2, "noise": 3}
    assert (table["lower"] > 0).to_dict() == {"strong": True, "late": True, "noise": False}
    assert set(table["n"]) == {30 * 5 * 8}


def test_a_value_that_one_predictor_lacks_costs_all_the_row_and_look_ahead_is_marked(study):
    corpus, predictors = study
    predictors = predictors.assign(noise=predictors["noise"].mask(predictors["word_index"] == 2))
    table = ranked(corpus, predictors, ["strong"], formula=BASELINE, looks_ahead=["Noise"], folds=3)
    assert set(table["n"]) == {30 * 5 * 8}
    assert table["looks_ahead"].to_dict() == {"strong": True, "late": False, "noise": True}


def test_the_grid_has_each_cells_own_fit_with_p_corrected_over_all(study):
    corpus, predictors = study
    by_k = pd.concat([predictors.assign(k=1), predictors.assign(k=2, strong=-predictors["strong"])])
    formulas = {"readers": BASELINE + " + x", "items": BASELINE + " + x + (1 | sentence_id)"}
    grid = Robustness(
        kind="robustness",
        term="x",
        measures=["rt", "other"],
        variants={"strong": {"source": "real"}, "noise": {"source": "none"}},
        formulas=formulas,
    )
    ((k, part),) = parts_of(grid, corpus, by_k).items()
    result = part.result
    table = result.table.set_index(["source", "k", "measure", "model"])
    assert (k, len(table), table.index.is_unique) == (None, 16, True)
    rows = corpus.readings.merge(predictors)
    direct = readlab.fit(rows, "log(rt) ~ strong + (1 | reader) + (1 | sentence_id/word_index)")
    t = direct.coefficients.set_index("term")["statistic"]["strong"]
    assert table["statistic"]["real", 1, "rt", "items"] == pytest.approx(t, rel=1e-4)
    assert table["statistic"]["real", 2, "rt", "items"] == pytest.approx(-t, rel=1e-4)
    assert table["p_holm"].to_numpy() == pytest.approx(multipletests(table["p"], method="holm")[1])
    support = result.details["support"].set_index(["factor", "level"])
    counts = ["fits", "supporting_holm", "opposing_holm"]
    assert support.loc[("all", "all"), counts].tolist() == [16, 2, 2]
    assert support.loc[("k", 1), counts].tolist() == [8, 2, 0]


def test_only_an_analysis_that_reads_a_parsers_column_runs_at_each_k(study):
    corpus, predictors = study
    by_k = pd.concat([predictors.assign(k=k) for k in (1, 2)])
    analyses = {
        x: Regression(kind="regression", measures=["rt"], formula=f"{BASELINE} + {x}")
        for x in ("strong", "late_prev1")
    }
    results = {
        (name, k): figures(part)
        for name, analysis in analyses.items()
        for k, part in parts_of(analysis, corpus, by_k, any_width=["strong"]).items()
    }
    assert list(results) == [("strong", None), ("late_prev1", 1), ("late_prev1", 2)]
    assert results["late_prev1", 1]["rt/late_prev1/estimate"] == pytest.approx(0.1, abs=0.04)


def test_residual_quantiles_show_a_missing_logarithm(study):
    corpus, predictors = study

    def skew(response):
        formula = f"{response} ~ strong + (1 | reader)"
        model = Regression(kind="regression", measures=["rt"], formula=formula)
        result = analysed(model, corpus, predictors).result
        return result.details["residuals"]["residual_quantile"].iloc[[5, -6]].sum()

    assert abs(skew("log(rt)")) < 0.4 < skew("rt")


def test_a_variant_brings_its_own_spillover_and_counts_once_if_it_has_no_k(study):
    corpus, predictors = study
    by_k = pd.concat([predictors.assign(k=k) for k in (1, 2)])
    grid = Robustness(
        kind="robustness",
        term="noise",
        measures=["rt"],
        variants={"strong": {}, "late": {}},
        formulas={"lagged": BASELINE + " + noise + noise_prev1"},
    )
    result = analysed(grid, corpus, by_k, any_width=["late"]).result
    assert result.table["variant"].value_counts().to_dict() == {"strong": 2, "late": 1}
    lagged = predictors.assign(before=predictors.groupby("sentence_id")["late"].shift())
    formula = BASELINE.format(measure="rt") + " + late + before"
    direct = readlab.fit(corpus.readings.merge(lagged), formula)
    se = result.table.set_index("variant")["se"]["late"]
    assert se == pytest.approx(direct.standard_errors["late"])


def test_a_grid_neither_counts_nor_corrects_for_uncalibrated_fits(study):
    formulas = {"sound": BASELINE + " + x", "naive": "log(rt) ~ x + (1 | reader)"}
    grid = Robustness(term="x", measures=["rt"], variants={"strong": {}}, formulas=formulas)
    part = analysed(grid, *study)
    sound, naive = part.result.table.to_dict("records")
    assert naive["p"] < 0.001 and np.isnan(naive["p_holm"])
    assert sound["p_holm"] == sound["p"]
    counts = figures(part)
    assert (counts["fits"], counts["supporting_uncorrected"], counts["uncalibrated"]) == (1, 1, 1)


def test_a_rankings_folds_hold_out_the_texts_that_share_a_predictor(study):
    corpus, predictors = study
    words = corpus.words.assign(text_id=(corpus.words["sentence_id"] - 1) // 3)
    predictors = predictors.assign(noise=np.sin(words["text_id"]))
    table = ranked(Corpus(words, corpus.readings), predictors)
    assert table.loc["noise", ["by", "units"]].tolist() == ["text_id", 10]
