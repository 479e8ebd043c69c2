"""What `readlab check` finds before any predictor has been computed."""

import subprocess
import sys

import pytest

from readlab.analysis.kinds import as_analysis
from readlab.analysis.running import run_analyses
from readlab.analysis.trial import try_analysis
from readlab.errors import ReadlabError
from readlab.predictors.base import Column
from tests.analysis.running import predictions

AWAITED = {"surprisal": Column(by_width=True), "tag": Column()}
PAIRED = {"kind": "paired_test", "values": ["surprisal"], "factor": "side", "by": "item"}
PAIRED |= {"levels": ["near", "far"]}
MODEL = {"kind": "regression", "measures": ["TFT"], "fitted_rows": ["TFT > 0"]}
MODEL |= {"formula": "log(TFT) ~ surprisal + side + (1 | reader)"}
RANKING = {"kind": "ranking", "measures": ["TFT"], "predictors": ["surprisal"]}
GRID = {"kind": "robustness", "measures": ["TFT"], "term": "x", "variants": {"surprisal": {}}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (PAIRED | {"values": ["TFT"]}, "TFT is a column of the readings"),
        (PAIRED | {"levels": ["near", "afar"]}, "Did you mean 'far'"),
        (PAIRED | {"by": "sentence_id"}, "no pairs"),
        (MODEL | {"fitted_rows": []}, "log"),
        (MODEL | {"report": ["surprisl"]}, "no term 'surprisl'"),
        (MODEL | {"rows": ["side == left"]}, "left"),
        (MODEL | {"formula": "TFT ~ surprisl"}, "Did you mean 'surprisal'"),
        (MODEL | {"formula": "TFT ~ surprisal", "family": "binomial"}, "binomial"),
        (RANKING | {"by": "item", "folds": 99}, "folds"),
        (GRID | {"formulas": {"only": "log(TFT) ~ x"}}, "log"),
        ({"kind": "log_means", "measure": "TFT", "by": "side"}, "0 has no logarithm"),
    ],
)
def test_a_fault_that_the_run_would_find_is_found(simulated, settings, message):
    with pytest.raises(ReadlabError, match=message):
        try_analysis(as_analysis(settings), simulated, AWAITED)


@pytest.mark.parametrize(
    "settings",
    [
        MODEL | {"rows": ["surprisal > 50"]},
        MODEL | {"rows": ["tag == NOUN"], "fitted_rows": ["TFT > 0", "surprisal_prev1 < 0"]},
        MODEL | {"formula": "log(TFT) ~ log(surprisal - 30)"},
        MODEL | {"formula": "log(TFT) ~ tag", "report": ["tagVERB"]},
        MODEL | {"formula": "log(TFT) ~ tag", "contrasts": {"tag": {"a": {"N": 1, "V": -1}}}},
        PAIRED | {"factor": "tag", "levels": ["NOUN", "VERB"]},
        RANKING | {"spillover": 2},
    ],
)
def test_stand_ins_raise_no_false_alarm(simulated, settings):
    assert try_analysis(as_analysis(settings), simulated, AWAITED) is None


def test_one_failing_analysis_does_not_stop_the_others(simulated):
    means = {"kind": "log_means", "measure": "TFT", "by": "side"}
    analyses = {"bad": as_analysis(means), "good": as_analysis(means | {"rows": ["TFT > 0"]})}
    bad, good = run_analyses(analyses, simulated, predictions())
    assert "0 has no logarithm" in bad.failure
    assert (good.failure, len(good.parts[0].result.table)) == (None, 2)


def test_fitting_does_not_import_matplotlib():
    script = "import sys, readlab.pipeline.stages.analyse; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
