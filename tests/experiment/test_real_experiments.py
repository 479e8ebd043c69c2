"""Published experiments, analysed from their files as they are."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
import yaml

from readlab.corpus.fetching import fetch
from readlab.corpus.named import read_corpus
from tests.analysis.running import analysed, figures

ROOT = Path(__file__).parents[2]
VERB = "(condition == objgap & word_position == 6) | (condition == subjgap & word_position == 4)"
OPTIONS = {
    "smithE1": ["--factor=N2Factor", "--factor=SemFactor", "--measure=RT"],
    "swets08": ["--factor=attachment", "--factor=qtype", "--measure=RT"],
    "gg05e1_full": ["--factor=condition", "--measure=rawRT", f"--critical={VERB}"],
    "polarity": [
        *("--factor=licensor=accessible:a+d,inaccessible:b+e,absent:c+f", "--measure=TFT"),
        *("--factor=polarity=negative:a+b+c,positive:d+e+f", "--where=times == TFT"),
        "--column=TFT=value",
    ],
}
# From lmerTest's anova, with the slopes' contrasts as numeric columns and `||`: n, and each F.
LMERTEST = {
    "smithE1": (3441, [1.6124, 5.381, 0.81275]),
    "swets08": (5184, [15.133, 4.4899, 3.5287]),
    "gg05e1_full": (672, [6.5532]),
    "polarity": (1559, [1.0787, 37.279, 12.741]),
}


@pytest.fixture(scope="module")
def folder(corpora, tmp_path_factory):
    if not (corpora / "factorial").is_dir():
        if not (mirror := os.environ.get("READLAB_MIRROR")):
            pytest.skip("needs `readlab fetch factorial`, or READLAB_MIRROR")
        fetch(corpora := tmp_path_factory.mktemp("factorial"), Path(mirror), ["factorial"])
    return corpora / "factorial/data"


@pytest.mark.parametrize("name", OPTIONS)
def test_the_tests_are_lmertests(name, folder, command):
    message, output = command("factorial", folder / f"df_{name}.rda", *OPTIONS[name], "--json")
    assert message is None
    result, (n, statistics) = json.loads(output), LMERTEST[name]
    (model,) = result["models"]
    assert (model["n"], model["converged"], model["unit"]) == (n, True, "ms")
    assert list(pd.DataFrame(result["tests"])["statistic"]) == pytest.approx(statistics, rel=0.01)


def test_the_relative_clauses_have_the_papers_effect_of_distance(corpora):
    settings = yaml.safe_load((ROOT / "conf/analysis/relative_clauses.yaml").read_bytes())
    corpus = read_corpus("husain_2014", corpora / "husain-2014")
    part = analysed(settings["parser"]["relative_clauses"]["factorial"], corpus)
    # The paper's codes are 1 and -1, so its coefficient is half of the difference.
    assert part.result.table["estimate"][0] == pytest.approx(2 * -0.0594, abs=1e-3)
    assert figures(part)["rt/critical/distance/p_holm"] < 0.01
    assert list(part.result.details["models"]["n"]) == [1439]
