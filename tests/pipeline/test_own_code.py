"""A user's own code in the commands that check, sweep and reproduce a study."""

import pandas as pd
import pytest

from readlab.analysis.base import Result
from readlab.analysis.running import Outcome, Part
from readlab.pipeline.config.new_project import create_project
from readlab.pipeline.stages.analysis_files import read_outcomes, write_outcomes
from tests.pipeline.studies import client_of, run, runs_by_name, write_corpus
from tests.pipeline.test_extending import with_settings

pytestmark = pytest.mark.usefixtures("warm")

CODE = """
import os
import readlab

class Scaled(readlab.Predictor):
    def columns(self):
        return {"x": readlab.Column()}

    def version(self):
        return os.environ.get("RELEASE", "1")

    def predict(self, words):
        return words.assign(x=float(self.version()))

def squared(words):
    return words.assign(x=words["word_length"] ** 2)

def mean(table, times=1):
    return table[["x_mine"]].mean() * times
"""


def study(folder, predictor="lab.code.Scaled"):
    create_project(folder)
    write_corpus(folder, readers=3)
    (folder / "src/lab").mkdir(parents=True)
    (folder / "src/lab/code.py").write_text(CODE)
    settings = {
        "corpus": {"study": {"stimuli": "words.csv", "readings": "readings.csv"}},
        "predictor": {"mine": {"_target_": predictor}},
        "analysis": {"joint": {"study": {"mean": {"_target_": "lab.code.mean"}}}},
    }
    with_settings(folder, settings)
    return folder


def test_a_predictor_runs_again_when_its_version_changes(tmp_path):
    run(folder := study(tmp_path / "study"), "readlab", "run")
    assert "outdated" in run(folder, "readlab", "results", succeeds=False, RELEASE="2")
    run(folder, "readlab", "run", RELEASE="2")
    assert set(pd.read_csv(folder / "results/joint/all/study/words.csv")["x_mine"]) == {2}


def test_an_own_analysis_is_swept_and_reproduced_beside_a_file_that_it_never_reads(tmp_path):
    (folder := study(tmp_path / "study")).joinpath("src/plots.R").write_text("plot(1)\n")
    run(folder, "readlab", "configure")
    run(folder, "readlab", "sweep", "+analysis.joint.study.mean.times=2,3")
    joint = {
        each.data.metrics["study/mean/x_mine/value"]: each.info.run_id
        for each in runs_by_name(client_of(folder)).values()
        if each.data.tags["family"] == "joint"
    }
    assert joint.keys() == {2, 3}
    again = run(folder, "readlab", "reproduce", joint[3], tmp_path / "again", "--trust-code")
    assert "are the same" in again


def test_check_gives_a_predictor_the_same_columns_as_a_run_does(tmp_path):
    folder = study(tmp_path / "study", "lab.code.squared")
    assert "KeyError: 'word_length'" in run(folder, "readlab", "check", succeeds=False)


def test_a_results_own_column_is_never_overwritten_by_a_label(tmp_path):
    result = Result(pd.DataFrame({"source": ["news", "fiction"], "mean": [310.0, 280.0]}))
    outcome = Outcome("means", [Part(None, result, result, [], [])])
    write_outcomes(tmp_path, [outcome], {"corpus": "study", "source": "mine"})
    assert "Rename the column" in read_outcomes(tmp_path).failures["means"]
    assert not (tmp_path / "tables/means.csv").exists()
