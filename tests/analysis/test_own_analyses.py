"""Analyses that a user writes in their study's src/."""

import sys
from pathlib import Path

import pytest

from readlab.analysis.kinds import as_analysis
from readlab.analysis.trial import try_analysis
from readlab.errors import ReadlabError
from readlab.predictors.base import Column
from tests.analysis.running import analysed, figures

CODE = """
from readlab.analysis.base import Analysis, Result

def medians(table, by):
    return table.groupby(by)["TFT"].median()

def mistyped(table):
    return table[["TFTT"]]

def extreme(table):
    return table[table["surprisal"] > 99].iloc[[0]]

def nothing(table):
    pass

class Counts(Analysis):
    by: str

    def reads(self):
        return [self.by]

    def run(self, corpus):
        return Result(self.chosen(corpus.words)[self.by].value_counts().reset_index())
"""


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("src").mkdir()
    Path("src/my_analyses.py").write_text(CODE)
    yield
    sys.modules.pop("my_analyses", None)


def test_a_function_gets_the_chosen_rows_and_its_settings(simulated):
    settings = {"_target_": "my_analyses.medians", "by": "side", "rows": ["TFT > 0"]}
    expected = simulated.joined().query("TFT > 0").groupby("side")["TFT"].median()
    assert figures(analysed(settings, simulated)) == expected.add_suffix("/TFT").to_dict()


def test_a_subclass_has_checked_settings(simulated):
    settings = {"_target_": "my_analyses.Counts", "by": "side"}
    assert figures(analysed(settings, simulated)) == {"near/count": 72, "far/count": 72}
    with pytest.raises(ValueError, match="Did you mean 'by'"):
        as_analysis(settings | {"bye": 1})


@pytest.mark.parametrize(
    ("name", "message"),
    [("medians", "missing a required argument"), ("mistyped", "TFTT"), ("nothing", "must return")],
)
def test_the_check_finds_faults_in_a_function(simulated, name, message):
    with pytest.raises(ValueError, match=message):
        analysis = as_analysis({"_target_": f"my_analyses.{name}"})
        try_analysis(analysis, simulated, {"surprisal": Column()})


def test_an_error_that_stand_ins_may_have_caused_is_only_mentioned(simulated, caplog):
    try_analysis(
        as_analysis({"_target_": "my_analyses.extreme"}), simulated, {"surprisal": Column()}
    )
    assert "could not be tried" in caplog.text


@pytest.mark.parametrize("settings", [{}, {"kind": "regresion"}])
def test_settings_that_name_no_analysis_are_refused(settings):
    with pytest.raises(ReadlabError, match="regression"):
        as_analysis(settings)
