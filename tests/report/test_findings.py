import math
from contextlib import chdir
from dataclasses import replace

import pandas as pd
import pytest
import yaml

from readlab.pipeline.config.jobs import plan_jobs
from readlab.pipeline.project import PARAMS, read_params
from readlab.pipeline.stages import evaluate, train
from readlab.pipeline.stages.report_input import read_study
from readlab.report.papers import Published
from readlab.report.sections import result_sections
from readlab.report.sections.published import side_by_side


@pytest.fixture(scope="module")
def study(finished):
    with chdir(finished):
        return read_study(read_params())


@pytest.fixture
def said(study):
    """The opening words about an analysis, once the rows that `where` picks have these values."""

    def say(name, where="corpus == 'odd'", **values):
        (analysed,) = (each for each in study.analyses if each.name == name)
        table = analysed.table.copy()
        for column, value in values.items():
            table.loc[table.eval(where), column] = value
        section = analysed.analysis.section(replace(analysed, table=table), study)
        return " ".join([*section.findings, section.proviso, *section.warnings])

    return say


def test_a_simulated_effect_is_found_and_an_absent_one_is_not(said):
    text = said("effects")
    assert "“one”, size has a positive effect on log(TRT) at all 2 values of k" in text
    assert "surprisal has no clear effect on log(TRT) at any of the 2 values of k" in text
    assert "uncorrected for the 4 tests" in text
    assert "a reader has not reached: surprisal (one)." in text


def test_an_effect_at_some_widths_is_said_to_hold_only_there(said):
    text = said("effects", "k == 1", p=0.05)
    assert "size has a positive effect on log(TRT) only at k = 3, of the 2 values tried" in text


def test_an_effect_that_changes_its_sign_is_given_with_both(said):
    text = said("effects", "k == 1", estimate=-1.0, statistic=-9.0)
    assert (
        "; a negative effect on log(TRT) only at k = 1, of the 2 values tried (t = −9.00)" in text
    )


def test_no_claim_rests_on_a_fit_that_did_not_converge(said):
    text = said("effects", converged=False)
    assert "effect on" not in text
    assert "Did not converge: 2 of 2 fits" in text
    text = said("ranking", converged=False)
    assert "none of the predictors. No usable test: size and saliency_2†." in text


def test_singular_fits_and_other_warnings_reach_the_opening(said):
    assert "Singular: 1 of 2 fits" in said("effects", singular=[True] * 3 + [False] * 3)
    assert "other warnings: 2 fits" in said("effects", warnings="Dropped a term.")


def test_a_ranking_claims_only_gains_that_survive_correction(said):
    assert "clearly better with size (gain" in said("ranking")
    assert "none of the predictors" in said("ranking", p=0.02, p_holm=0.06)


def test_word_length_is_said_to_beat_a_model_only_if_it_does(said):
    beats = "more strongly than any model's predictor here. Word frequency"
    assert beats in said("importance")
    assert beats not in said("importance", "predictor == 'saliency'", mean=0.999)
    assert "higher than that of saliency_2" in said("paired")
    assert "lower than that of saliency_2" in said("paired", pair="saliency_2-word_length")
    assert "not clearly different from that of saliency_2" in said("paired", p_holm=0.2)


def test_a_model_without_random_effects_is_warned_of(study):
    (effects,) = (each for each in study.analyses if each.name == "effects")
    plain = effects.analysis.model_copy(update={"formula": "log(TRT) ~ size"})
    assert "no random effects" in plain.section(effects, study).warnings[-1]


def test_no_claim_rests_on_an_uncalibrated_fit(said):
    assert "size has no clear effect" in said("naive", p=1e-9, calibrated_p=0.4)
    alone = said("naive", calibrated_statistic=math.nan)
    assert "size has no usable test" in alone and "No claim rests on those." in alone
    assert "No usable test: size" in said("ranking", calibrated=False)


def test_a_finding_says_which_quantity_a_parsers_surprisal_is(said, study):
    column = study.texts["odd"].predictions["parser one"].columns["surprisal"]
    assert "prun" in column.label
    assert f"surprisal stands for {column.label} (bits)." in said("effects")


def test_unclear_and_undefined_correlations_are_said_to_be_so(said):
    assert "saliency (2) has no clear correlation" in said("importance", lower=-0.1, upper=0.2)
    assert "saliency (2) correlates with readers" in said("importance", lower=0.01, upper=0.2)
    assert "is undefined in every sentence" in said("importance", mean=math.nan)


def test_a_paired_test_gives_its_direction(said):
    assert "is a rather than b, is lower at all 2" in said("ends", t=-3.0, p=0.01)
    assert "is not clearly different" in said("ends", t=math.nan, p=math.nan)


def test_a_grid_counts_its_support_and_says_where_there_is_none(study):
    (grid,) = (each for each in study.analyses if each.name == "grid")
    support = grid.details["support"].assign(supporting_fdr=2, supporting_holm=1)
    support["supporting_uncorrected"] = 3 * (support["level"] != "surprisal_one")
    section = grid.analysis.section(replace(grid, details={"support": support}), study)
    assert "by 3 of 3 fits at an uncorrected p < 0.05, by 2 with" in section.findings[0]
    assert "by 1 after Holm's" in section.findings[0]
    assert section.findings[1] == "No fit supports it where variant is surprisal_one."


@pytest.mark.parametrize(("unit", "expected"), [("bits", 0.25), ("nats", math.exp(-2))])
def test_ours_are_converted_to_the_papers_unit(study, unit, expected):
    analysed = replace(study.analyses[0], table=pd.DataFrame({"k": [1], "log_p": [-2.0]}))
    study = replace(study, analyses=[analysed], configuration={"beam": {"unit": unit}})
    published = Published(
        title="",
        analysis=analysed.name,
        keys=["k"],
        values=["log_p"],
        rows=[[1, 0.5]],
        convert={"log_p": "probability"},
    )
    assert side_by_side(published, study)["ours"].item() == pytest.approx(expected)


@pytest.mark.parametrize("term", ["scale(surprisal)", "size:surprisal_prev1", "Surprisal"])
def test_a_term_made_from_a_predictor_that_sees_later_words_is_named(said, term):
    assert f"has not reached: {term} (one)." in said("effects", "term == 'surprisal'", term=term)


@pytest.mark.parametrize(
    ("features", "source"), [("simple", "the treebank"), ("incremental", "its own tagger")]
)
def test_accuracy_names_the_tags_that_the_parser_was_given(changed, features, source):
    params = read_params()
    params["parser"]["one"] |= {"features": features, "from_text": False}
    params["jobs"] = plan_jobs(params)
    PARAMS.write_text(yaml.safe_dump(params))
    train.run("one")
    evaluate.run("one")
    assert f"with tags from {source}." in changed()


def test_a_section_whose_code_fails_leaves_its_tables_and_the_other_sections(study):
    (effects,) = (each for each in study.analyses if each.name == "effects")
    (pairs,) = (each for each in study.analyses if each.name == "pairs")
    broken = replace(effects, details={})
    first, second, *_ = result_sections(replace(study, analyses=[broken, pairs]), {})
    assert first.warnings == ["Its section could not be made (KeyError)."]
    assert len(first.blocks[0].rows) == 3
    assert "pairs" in second.title
