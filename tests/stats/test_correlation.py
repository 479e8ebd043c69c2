import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from readlab import correlate
from readlab.errors import ReadlabError


def words(seed, sentences=12, levels=6):
    """Shuffled rows with ties, gaps, and sentences of 1 to 12 words."""
    random = np.random.default_rng(seed)
    ids = np.repeat(np.arange(sentences), np.arange(sentences) % 12 + 1)
    table = pd.DataFrame(random.integers(1, levels, (len(ids), 4)), columns=list("xyab"))
    table["x"] = table["x"].mask(random.random(len(ids)) < 0.05)
    return table.assign(sentence_id=ids).sample(frac=1, random_state=seed)


def partial(sentence):
    if len(sentence) < 6:
        return np.nan
    precision = np.linalg.inv(sentence[list("xyab")].corr("spearman"))
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


REFERENCES = {
    "spearman": lambda s: stats.spearmanr(s["x"], s["y"]).statistic,
    "kendall": lambda s: stats.kendalltau(s["x"], s["y"]).statistic,
    "kl": lambda s: stats.entropy(s["x"], s["y"]) if len(s) > 1 else np.nan,
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", REFERENCES)
@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_each_sentence_gets_scipys_value(method, seed):
    table = words(seed)
    expected = table.dropna().groupby("sentence_id").apply(REFERENCES[method]).reindex(range(12))
    result = correlate(table, "x", "y", method=method, permutations=0)
    np.testing.assert_allclose(result.by_sentence.sort_index(), expected, atol=1e-12)
    assert (result.n, result.undefined) == (expected.count(), expected.isna().sum())
    assert result.mean == pytest.approx(expected.mean())


def test_a_partial_correlation_equals_that_from_the_precision_matrix():
    table = words(0, sentences=24, levels=1000)
    expected = table.dropna().groupby("sentence_id").apply(partial)
    result = correlate(table, "x", "y", controls=["a", "b"])
    np.testing.assert_allclose(result.by_sentence[expected.index], expected)


def test_a_column_that_its_control_explains_has_no_partial_correlation():
    with pytest.raises(ReadlabError, match="undefined in every sentence"):
        correlate(words(0).assign(a=lambda t: 2 * t["y"]), "x", "y", controls=["a"])


def test_shuffling_removes_a_correlation_and_the_interval_is_the_means():
    table = words(1, sentences=600).assign(y=lambda t: t["x"] + t["a"])
    result = correlate(table, "x", "y")
    assert result.mean > 0.5
    assert 0 < abs(result.permutation) < 0.01
    width = 2 * 1.96 * result.sd / np.sqrt(result.n)
    assert result.upper - result.lower == pytest.approx(width, rel=0.1)
    assert correlate(table, "x", "y") == result


def test_several_rows_for_one_word_are_refused():
    with pytest.raises(ReadlabError, match="average over the readers"):
        correlate(words(0).assign(word_index=1), "x", "y")


def test_the_command_prints_one_json_object(tmp_path, command):
    words(0).to_csv(tmp_path / "words.csv", index=False)
    _, output = command("correlate", tmp_path / "words.csv", "x", "y", "--control", "a", "--json")
    assert json.loads(output) == correlate(words(0), "x", "y", controls=["a"]).to_dict()
