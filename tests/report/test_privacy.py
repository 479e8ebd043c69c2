"""What may leave results/: configured columns alone, and nothing about a single person."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from readlab.pipeline import project
from readlab.pipeline.stages.analysis_files import read_outcomes
from tests.report.conftest import configure, stage

# Only the last simulated reader reads sentence 9. Each of their values is unlike any other number.
ALONE = {"reader": "s4471093", "student_number": 4471093, "age": 83.25, "diagnosis": "aphasia"}
TIMES = [7771, 7772, 7773, 7774]
PARAMS = """
name: study
simulated: true
corpus:
  own: {stimuli: words.csv, readings: readings.csv}
beam: {k: [10]}
analysis:
  joint:
    own:
      times: {kind: regression, measures: [TFT], predictors: [size]}
      aged: {kind: regression, measures: [TFT], formula: "log(TFT) ~ age + diagnosis"}
      fixed: {kind: regression, measures: [TFT], formula: "log(TFT) ~ reader"}
      by_reader: {kind: log_means, measure: TFT, by: reader}
      by_diagnosis: {kind: log_means, measure: TFT, by: diagnosis}
      mistyped: {kind: log_means, measure: TFT, by: size, rows: [diagnosis == unknown]}
      everything: {_target_: leaky.everything}
      wide: {_target_: leaky.wide}
      words:
        {kind: importance_profile, measure: TFT, language: en, predictors: [size],
         rows: [sentence_id == 9], by: [word_index, word]}
"""
CODE = """
def everything(table):
    return table

def wide(table):
    return table.pivot_table("TFT", "word_index", "reader")
"""


@pytest.fixture
def shared(tmp_path, monkeypatch):
    """Run the study, and give the page with the text of all else that may be shared."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "leaky", raising=False)
    random = np.random.default_rng(0)
    words = pd.DataFrame(
        [
            (s, i, "w" * (i + s % 3), random.integers(1, 9))
            for s in range(1, 10)
            for i in range(1, 5)
        ],
        columns=["sentence_id", "word_index", "word", "size"],
    ).assign(unused=55501)
    others = [(f"s10{n}", 100 + n, 20 + n, ["none", "dyslexia"][n % 2]) for n in range(4)]
    readers = pd.DataFrame([*others, ALONE.values()], columns=list(ALONE))
    readings = words[["sentence_id", "word_index"]].merge(readers, how="cross")
    readings = readings.assign(
        TFT=random.integers(200, 400, len(readings)), pupil=66601 + readings.index
    )
    readings = readings.query("sentence_id < 9 or diagnosis == 'aphasia'").copy()
    readings.loc[readings["sentence_id"] == 9, "TFT"] = TIMES
    words.to_csv(project.created(Path("data/words.csv")), index=False)
    readings.to_csv("data/readings.csv", index=False)
    Path("data.dvc").write_text("outs: [{md5: abc.dir}]")
    project.created(Path("src/leaky.py")).write_text(CODE)

    def run(*names, **settings):
        params = yaml.safe_load(PARAMS)
        own = params["analysis"]["joint"]["own"]
        params["analysis"]["joint"]["own"] = {name: own[name] | settings for name in names or own}
        configure(params)
        stage("prepare", "own")
        stage("join", "own")
        stage("analyse", "joint", "own", "all")
        stage("summarise")
        stage("report")
        page = (project.REPORT / "index.html").read_text(encoding="utf-8")
        files = [*project.REPORT.glob("tables/*"), *Path().glob("[hm]e[at]*/**/*.json")]
        logged = read_outcomes(Path("results/joint/all/own")).tables()[None].values()
        texts = [re.sub(r"base64,[^\"]*", "", page), *logged, *map(str, files)]
        return page, "\n".join(texts + [path.read_text(encoding="utf-8") for path in files])

    return run


def browser_columns(page):
    data = json.loads(re.search(r'class="corpus">(.*?)</script>', page)[1])
    return {column["name"]: column["values"] for column in data["columns"]}


def test_nothing_of_a_single_reader_and_no_unused_column_is_shared(shared):
    page, text = shared()
    secrets = [*ALONE.values(), *TIMES, "7,771", "s101", 55501]
    found = [x for x in secrets if re.search(rf"(?<![\d.]){re.escape(str(x))}(?!\d)", text)]
    assert found == []
    columns = browser_columns(page)
    assert set(columns) == {
        *("TFT, mean of times above 0", "TFT, relative", "size", "word_length", "word_position")
    }
    for name in ("TFT, mean of times above 0", "TFT, relative"):
        assert [value is None for value in columns[name]] == [False] * 32 + [True] * 4
    assert "could not be made" not in page
    assert "dyslexia" in text and "about a single reader" in page
    outcomes = read_outcomes(Path("results/joint/all/own"))
    assert list(outcomes.failures) == ["mistyped"]
    assert outcomes.shared("words")[""].empty
    assert "s4471093" in Path("results/joint/all/own/tables/by_reader.csv").read_text()


def test_single_readers_are_shown_on_request(shared):
    page, text = shared("by_reader", "words", single_readers=True)
    assert "s4471093" in text and "of single readers on each word" in page
    assert browser_columns(page)["TFT, mean of times above 0"][-4:] == TIMES


@pytest.mark.parametrize(
    ("readings", "predictor"),
    [("{file: means.csv}, stimuli: words.csv", "size"), ("trials.csv", "condition")],
)
def test_a_corpus_without_readers_or_without_words_has_a_report(shared, readings, predictor):
    table = pd.read_csv("data/readings.csv")
    means = table.groupby(["sentence_id", "word_index"], as_index=False)["TFT"].mean()
    means.to_csv("data/means.csv", index=False)
    trials = table.query("word_index == 2").rename(columns={"sentence_id": "item"})
    trials["condition"] = np.where((trials["item"] + trials["student_number"]) % 2, "a", "b")
    trials[["reader", "item", "condition", "TFT"]].to_csv("data/trials.csv", index=False)
    params = yaml.safe_load(PARAMS)
    params["corpus"]["own"] = yaml.safe_load(f"{{readings: {readings}}}")
    model = {"kind": "regression", "measures": ["TFT"], "predictors": [predictor]}
    configure(params | {"analysis": {"joint": {"own": {"times": model}}}})
    for arguments in (["prepare", "own"], ["join", "own"], ["analyse", "joint", "own", "all"]):
        stage(*arguments)
    stage("report")
    page = (project.REPORT / "index.html").read_text(encoding="utf-8")
    assert re.search(rf"<li>{predictor}b? has .* effect on log\(TFT\)", page)
    assert ('id="sentences"' in page) == (predictor == "size")
