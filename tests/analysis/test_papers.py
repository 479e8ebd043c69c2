"""The configured analyses that need no parser, against lme4 1.1-31 on the same data."""

from pathlib import Path

import pytest
import yaml

from readlab.analysis.kinds import as_analysis
from readlab.corpus.named import read_corpus

# Estimate and standard error of the intercept, then of each predictor in the formula's order.
LME4 = {
    "FPRT": (
        51206.455,
        [5.5028, 0.0017, -0.0028, -0.0148, 0.1183, 0.0077, 0.0026],
        # lme4's default optimiser stops short, at an intercept SE from .0229 to .0230. With bobyqa
        # it reaches a lower criterion, and .022946.
        [0.0229, 0.0029, 0.0054, 0.0034, 0.0113, 0.0040, 0.0057],
    ),
    "RPD": (
        69392.383,
        [5.6596, 0.0017, -0.0053, -0.0240, 0.1250, 0.0153, -0.0109],
        [0.0307, 0.0037, 0.0073, 0.0035, 0.0114, 0.0053, 0.0074],
    ),
    "TFT": (
        59713.268,
        [5.6233, 0.0039, -0.0154, -0.0186, 0.1400, 0.0044, 0.0190],
        [0.0306, 0.0026, 0.0069, 0.0041, 0.0110, 0.0042, 0.0067],
    ),
}


def configured(corpus, name, **changes):
    path = Path(__file__).parents[2] / f"conf/analysis/{corpus}.yaml"
    settings = yaml.safe_load(path.read_bytes())["parser"][corpus][name]
    return as_analysis(settings | changes)


def test_the_hindi_models_without_surprisal_match_lme4_to_the_digit(hindi):
    table = configured("hindi", "controls", calibrate=False).run(hindi).table
    assert set(table["n"]) == {41572}
    assert table["converged"].all()
    found = {
        measure: (
            round(rows["criterion"].iloc[0], 3),
            rows["estimate"].round(4).tolist(),
            rows["se"].round(4).tolist(),
        )
        for measure, rows in table.groupby("measure")
    }
    assert found == LME4


def test_the_relative_clause_times_match_lmertest(corpora):
    corpus = read_corpus("husain_2014", corpora / "husain-2014")
    means = configured("relative_clauses", "means").run(corpus).table
    assert means["mean"].round(3).tolist() == [6.613, 6.810, 6.588, 6.629]
    dist = configured("relative_clauses", "times").run(corpus).table.set_index("term").loc["dist"]
    assert (dist["n"], dist["singular"]) == (1439, True)
    assert dist["criterion"] == pytest.approx(2024.030, abs=1e-3)
    assert [dist["estimate"], dist["se"]] == pytest.approx([-0.0594, 0.0145], abs=5e-5)
    assert dist["df"] == pytest.approx(62.9, rel=0.02)
