"""factorial, power and lrt as analyses, each against the library call that it stands for."""

import numpy as np
import pandas as pd
import pytest

import readlab
from benchmarks.factorial import null_runs
from readlab.analysis.kinds import as_analysis
from readlab.analysis.trial import try_analysis
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import no_words
from readlab.errors import ReadlabError
from readlab.report import drawing
from readlab.report.study import Analysed, Study, Text
from readlab.stats.power import power
from tests.analysis.running import analysed, figures
from tests.experiment.simulated import latin_square

DESIGN = {"factors": ["a", "b"], "critical": "verb"}
SLOPES = "diag(a * b | reader) + diag(a * b | item)"


@pytest.fixture
def corpus(readings):
    return Corpus(no_words(), readings)


def section_of(settings, part, corpus):
    """The section for two predictors at two beam widths, as the pipeline stores their tables."""

    def stored(table):
        labels = [{"corpus": "c", "parser": name, "k": k} for name in "pq" for k in (1, 10)]
        return pd.concat([table.assign(**each) for each in labels], ignore_index=True)

    details = {name: stored(table) for name, table in part.public.details.items()}
    analysis = as_analysis(settings)
    results = Analysed("parser", "c", "it", analysis, stored(part.public.table), details)
    steps = pd.DataFrame(columns=["step", "unit", "excluded", "remaining"])
    with drawing.style():
        return analysis.section(results, Study({}, {"c": Text(corpus, {}, steps)}, [results]))


def test_factorial_gives_the_librarys_effects_and_a_write_up_for_each_predictor(corpus):
    settings = DESIGN | {"kind": "factorial", "spillover": 1}
    part = analysed(settings, corpus)
    expected = readlab.factorial(corpus, **DESIGN, spillover=1).effects
    assert figures(part)["rt/after 1/a x b/effect"] == pytest.approx(expected["response"][5])
    assert figures(part)["rt/critical/a/p_holm"] == pytest.approx(expected["p_holm"][0])
    assert part.result.details["rows"]["remaining"].iloc[-1] == 384
    section = section_of(settings, part, corpus)
    assert "“p”, the effect of a is significant for rt at the critical" in section.findings[0]
    names = [block.name for block in section.blocks if not isinstance(block, str)]
    assert {"write-up-p", "write-up-q"} < set(names) and len(set(names)) == len(names)


def test_power_simulates_the_factorial_model_at_the_corrected_alpha(corpus):
    plan = {"effect": "40ms", "sizes": {"reader": [12, 48]}, "draws": 12}
    settings = DESIGN | plan | {"kind": "power", "term": "a", "spillover": 1}
    part = analysed(settings, corpus)
    options = {"contrasts": {"a": "sum", "b": "sum"}, "where": "region == verb", "alpha": 0.025}
    expected = power(corpus.readings, f"log(rt) ~ a * b + {SLOPES}", "a", **plan, **options)
    assert list(part.result.table["power"]) == list(expected.curve["power"])
    assert figures(part)["reader 48 item 16/power"] == expected.power
    assert (
        "alpha = 0.025, with a true effect of 40 ms"
        in section_of(settings, part, corpus).findings[0]
    )


def test_lrt_keeps_the_predictors_slopes_in_the_baseline(corpus):
    common = {"kind": "lrt", "measures": ["rt"], "rows": ["region == verb"]}
    groups = "(1 + a | reader) + (1 + a | item)"
    expected = readlab.likelihood_ratio_test(
        corpus.readings, f"log(rt) ~ 1 + {groups}", "a", where="region == verb"
    )
    written = common | {"formula": f"log({{measure}}) ~ 1 + {groups}", "models": ["a"]}
    for settings in (common | {"predictors": ["a"]}, written):
        part = analysed(settings, corpus)
        assert part.result.table["df"][0] == 1
        assert figures(part)["rt/a/chi_square"] == pytest.approx(expected["statistic"][0], 1e-3)
    assert "a improves the model of rt: χ²(1)" in section_of(written, part, corpus).findings[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (DESIGN | {"kind": "factorial", "critical": "noun"}, "no region 'noun'"),
        (DESIGN | {"kind": "power", "term": "c"}, "no coefficient 'c'"),
        ({"kind": "lrt", "measures": ["rt"], "predictors": ["c"]}, "no column 'c'"),
    ],
)
def test_check_finds_a_mistake_before_the_run(corpus, settings, message):
    with pytest.raises(ReadlabError, match=message):
        try_analysis(as_analysis(settings), corpus, {})


def test_a_covariate_that_singles_out_a_reader_is_refused(readings):
    hand = np.where(readings["reader"] == "person7", "left", "right")
    corpus = Corpus(no_words(), readings.assign(hand=hand))
    settings = DESIGN | {"kind": "factorial", "covariates": ["hand"]}
    with pytest.raises(ReadlabError, match="Only one reader has one of the values of hand"):
        as_analysis(settings).run(corpus)
    result = analysed(settings | {"single_readers": True}, corpus).public
    assert "handright" in set(result.details["coefficients"]["term"])
    assert list(result.table["term"]) == ["a", "b", "a:b"]


def test_null_effects_are_seldom_significant_in_any_region():
    """benchmarks/factorial.py measures the rate. This finds only a gross fault."""
    settings = DESIGN | {"spillover": 1}
    least, _ = null_runs(lambda random, run: latin_square(random), settings, runs=20)
    assert np.sum(least["p_holm"] < 0.05) <= 7  # Of 60, where 3 are expected.
