import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy import stats

from readlab.analysis.log_means import LogMeans
from readlab.analysis.paired_test import PairedTest
from readlab.analysis.regression import Regression
from readlab.corpus.conditions import select
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY, as_words
from readlab.errors import ReadlabError
from tests.analysis.running import parts_of


@pytest.fixture
def corpus():
    random = np.random.default_rng(0)
    words = as_words(["a b c"] * 20)
    words = words.assign(
        x=random.exponential(size=60),
        y=random.normal(size=60),
        item=(words["sentence_id"] - 1) // 2,
        side=np.where(words["sentence_id"] % 2, "near", "far"),
    )
    readings = words[KEY].merge(pd.DataFrame({"reader": range(6)}), how="cross")
    times = random.lognormal(5, 0.3, len(readings)) * (random.random(len(readings)) > 0.2)
    return Corpus(words, readings.assign(rt=times))


def test_conditions_count_what_they_remove_and_a_missing_value_meets_none():
    table = pd.DataFrame({"rt": [50, 200, None, 300], "region": ["V", "V", "V", "N"]})
    rows, removed = select(table, ["rt != 50", "Region == V"])
    assert rows.index.tolist() == [1]
    assert removed == {"not rt != 50": 2, "not Region == V": 1}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("rts > 0", "Did you mean 'rt'"),
        ("rt > print(1)", "holds numbers"),
        ("rt < 0", "No row meets"),
        ("word != a and word != b", "There is no word"),
        ("side > 5", "must hold numbers, and has text: 'near'"),
    ],
)
def test_a_faulty_condition_is_refused(corpus, condition, message):
    with pytest.raises(ReadlabError, match=message):
        select(corpus.joined(), [condition])


@pytest.mark.parametrize(("value", "word"), [("dogs'", "dogs'"), ("'dogs'", "dogs"), ('"', '"')])
def test_only_a_pair_of_quotation_marks_is_taken_off_a_value(value, word):
    table = pd.DataFrame({"word": ["dogs", "dogs'", '"']})
    assert select(table, [f"word == {value}"])[0]["word"].tolist() == [word]


def test_results_are_never_labelled_with_a_measure_that_was_not_fitted():
    with pytest.raises(ValidationError, match="would be labelled FPRT"):
        Regression(kind="regression", formula="log(TFT) ~ x", measures=["FPRT"])


def test_a_malformed_condition_is_refused_before_any_work():
    with pytest.raises(ValidationError, match="not a condition"):
        LogMeans(kind="log_means", measure="rt", by="side", rows=["rt = 3"])


def test_a_mistyped_column_to_standardize_is_refused():
    with pytest.raises(ValidationError, match="Did you mean 'length'"):
        Regression(kind="regression", formula="y ~ length", measures=["y"], standardize=["lenght"])


def test_z_scores_come_before_fitted_rows_which_see_the_raw_values(corpus):
    result = Regression(
        kind="regression",
        formula="log({measure}) ~ x",
        measures=["rt"],
        rows=["word != a"],
        standardize=["x"],
        fitted_rows=["{measure} > 0", "x > 0.5"],
    ).run(corpus)
    table = corpus.joined().query("word != 'a'")
    table = table.assign(z=stats.zscore(table["x"], ddof=1)).query("rt > 0 and x > 0.5")
    line = stats.linregress(table["z"], np.log(table["rt"]))
    assert result.table["estimate"].tolist() == pytest.approx([line.intercept, line.slope])
    assert result.table["n"][0] == len(table)
    assert result.table["dropped"][0].startswith("120 not word != a; ")


def test_a_condition_that_is_given_twice_keeps_its_count(corpus):
    twice = {"rows": ["rt > 0"], "fitted_rows": ["{measure} > 0"]}
    result = Regression(kind="regression", formula="rt ~ x", measures=["rt"], **twice).run(corpus)
    assert result.table["dropped"][0] == f"{corpus.readings['rt'].eq(0).sum()} not rt > 0"


def test_the_paired_test_pairs_by_item(corpus):
    result = PairedTest(
        kind="paired_test",
        rows=["word == b"],
        values=["y"],
        factor="side",
        levels=("near", "far"),
        by="item",
    ).run(Corpus(corpus.words.sample(frac=1, random_state=0), corpus.readings))
    y = corpus.words["y"][1::3].to_numpy()
    expected = stats.ttest_rel(y[::2], y[1::2])
    assert result.table[["t", "p", "df"]].iloc[0].tolist() == pytest.approx([*expected, 9])


def test_only_analyses_of_a_predictor_run_at_every_k(corpus):
    predictors = pd.concat(
        corpus.words[KEY].assign(k=k, surprisal=sign * corpus.words["x"]).iloc[::-1]
        for k, sign in [(1, 1), (5, -1)]
    )
    found = {
        (name, k): part.result.table["r"][0]
        for name in ("y", "surprisal")
        for k, part in parts_of(
            {"kind": "word_correlations", "pairs": [("x", name)]}, corpus, predictors
        ).items()
    }
    r = stats.pearsonr(corpus.words["x"], corpus.words["y"]).statistic
    assert found == pytest.approx({("y", None): r, ("surprisal", 1): 1, ("surprisal", 5): -1})
