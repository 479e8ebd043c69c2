import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind, ttest_rel

import readlab
from readlab.corpus.corpus import Corpus
from tests.analysis.running import analysed, figures


@pytest.fixture
def words():
    """Twelve items in two conditions. The target has two words, and is surprising in item 7b."""
    random = np.random.default_rng(0)
    item, version, place = np.indices((12, 2, 4)).reshape(3, -1)
    table = pd.DataFrame({"item": item + 1, "condition": np.array(["a", "b"])[version]})
    return table.assign(
        sentence_id=table["item"].astype(str) + table["condition"],
        word_index=place + 1,
        word="word",
        region=np.array(["start", "target", "target", "end"])[place],
        word_length=4 + item % 3,
        word_frequency=random.uniform(3, 5, len(item)),
        lm_surprisal=random.uniform(5, 6, len(item)) + version + 9 * (item == 6) * version,
    )


def at_target(words, value, how):
    return words.query("region == 'target'").pivot_table(value, "item", "condition", aggfunc=how)


def test_conditions_within_items_get_paired_tests(words):
    result = readlab.compare_stimuli(words, factors="condition", critical="target")
    found = result.differences.set_index("value")
    for value, how in {"lm_surprisal": "sum", "word_frequency": "mean"}.items():
        cells = at_target(words, value, how)
        test = ttest_rel(cells["a"], cells["b"])
        expected = [test.statistic, test.pvalue, *test.confidence_interval()]
        assert list(found.loc[value, ["t", "p", "lower", "upper"]]) == pytest.approx(expected)
    assert "word_length is the same in all conditions." in str(result)
    assert set(zip(result.outliers["value"], result.outliers["item"], strict=True)) == {
        ("lm_surprisal", "7")
    }


def test_conditions_between_items_get_welchs_test(words):
    words = words[(words["condition"] == "a") == (words["item"] <= 5)]
    cells = at_target(words, "lm_surprisal", "sum")
    test = ttest_ind(cells["a"].dropna(), cells["b"].dropna(), equal_var=False)
    result = readlab.compare_stimuli(
        words, factors="condition", critical="target", values="lm_surprisal"
    )
    assert list(result.differences.loc[0, ["t", "df"]]) == pytest.approx([test.statistic, test.df])


def test_the_analysis_needs_no_readings(words):
    corpus = Corpus(words, pd.DataFrame(columns=["reader", "sentence_id", "word_index"]))
    part = analysed({"kind": "stimuli", "factors": ["condition"], "critical": "target"}, corpus)
    cells = at_target(words, "lm_surprisal", "sum")
    expected = (cells["a"] - cells["b"]).mean()
    assert figures(part)["lm_surprisal/a - b/difference"] == pytest.approx(expected)


def test_the_command_reads_a_sheet_with_a_column_for_each_region(tmp_path, command):
    nouns = {
        "short": ["cat", "dog", "hen", "fox"],
        "long": ["rabbit", "donkey", "turkey", "badger"],
    }
    rows = [
        {"item": item, "condition": condition, "R1": "The old", "R2": noun, "R3": "slept."}
        for condition, own in nouns.items()
        for item, noun in enumerate(own, 1)
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "items.csv", index=False)
    options = ["--factor=condition", "--critical=R2", "--language=en", "--json"]
    plot = tmp_path / "items.pdf"
    message, output = command("stimuli", tmp_path / "items.csv", *options, "--plot", plot)
    assert message is None and plot.read_bytes().startswith(b"%PDF")
    length, frequency = json.loads(output)["differences"]
    assert (length["contrast"], length["difference"], length["p"]) == ("long - short", 3, 0)
    assert frequency["difference"] < 0
