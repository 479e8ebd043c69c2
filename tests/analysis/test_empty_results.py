"""An analysis gives what it can, and says why where it has nothing to show."""

import numpy as np
import pandas as pd
import pytest

from readlab.analysis.base import Analysis, Result
from readlab.analysis.kinds import as_analysis
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import no_words
from tests.analysis.running import analysed, figures
from tests.experiment.simulated import latin_square

REGRESSION = {"kind": "regression", "measures": ["rt"], "rows": ["region == verb"]}


def test_stimuli_alone_are_analysed_by_their_words():
    x = np.arange(12.0)
    words = pd.DataFrame({"sentence_id": 1, "word_index": range(1, 13), "x": x, "y": 2 * x + x % 2})
    corpus = Corpus(words, pd.DataFrame(columns=["reader", "sentence_id", "word_index"]))
    part = analysed({"kind": "regression", "measures": ["y"], "formula": "y ~ x"}, corpus)
    assert figures(part)["y/x/estimate"] == pytest.approx(np.polyfit(x, words["y"], 1)[0])


def test_whole_numbers_can_label_the_rows_of_metrics():
    analysis = as_analysis({"kind": "regression", "measures": ["rt"], "predictors": ["x"]})
    table = pd.DataFrame({"word_index": [1, 2], "rt": [300.5, 410.0]})
    found = {metric.name: metric.value for metric in Analysis.metrics(analysis, Result(table))}
    assert found == {"word_index 1/rt": 300.5, "word_index 2/rt": 410}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"predictors": ["again"], "controls": ["size"]}, "repeats a control"),
        ({"predictors": ["diagnosis"]}, "describes a single reader"),
    ],
)
def test_a_regression_with_no_test_says_why(settings, cause):
    table = latin_square(np.random.default_rng(0))
    diagnosis = np.where(table["reader"] == "person7", "dyslexia", "none")
    table = table.assign(size=table["item"] % 5, again=table["item"] % 5, diagnosis=diagnosis)
    assert cause in analysed(REGRESSION | settings, Corpus(no_words(), table)).notes[-1]
