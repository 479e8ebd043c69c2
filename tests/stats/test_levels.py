"""Levels, the terms that a formula lacks, calibrated formulas and the folds that follow levels."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import readlab
from readlab.corpus.levels import at_own_level, level_of
from readlab.errors import ReadlabError
from readlab.stats.calibration import calibrated_formula, family_of, terms_lacking

WORD = "(1 | sentence_id:word_index)"
GROUPS = f"(1 | reader) + (1 | sentence_id) + {WORD}"


def corpus(seed=0, readers=6, texts=6, sentences=4, words=5):
    """Simulated readings, with a null predictor at each level and a variance for each unit."""
    random = np.random.default_rng(seed)
    reader, text, sentence, position = np.indices((readers, texts, sentences, words)).reshape(4, -1)
    sentence = text * sentences + sentence
    word, trial = sentence * words + position, reader * texts * sentences + sentence
    units = {"text": text, "sentence": sentence, "word": word, "reader": reader, "trial": trial}

    def by(codes):
        return random.normal(size=codes.max() + 1)[codes]

    table = pd.DataFrame({f"of_{level}": by(codes) for level, codes in units.items()})
    for name in ("length", "frequency", "length_prev1", "frequency_prev1", "of_word_prev1"):
        table[name] = by(word)
    noise = random.normal(size=len(table)) + sum(map(by, units.values())) / 2
    ids = {"reader": reader, "text_id": text, "sentence_id": sentence, "word_index": position + 1}
    return table.assign(**ids, rt=np.exp(5.5 + noise / 4), correct=(by(trial) > -0.5).astype(int))


def experiment(words=1):
    """A simulated Latin square, under the names that researchers use."""
    random = np.random.default_rng(1)
    subj, item, position = np.indices((16, 12, words)).reshape(3, -1)
    table = pd.DataFrame({"Subj": subj, "Item": item, "position": position + 1})
    return table.assign(
        cond=np.where((subj + item) % 2, "a", "b"),
        group=np.where(subj < 8, "L1", "L2"),
        plausibility=random.normal(size=12)[item],
        surprisal=random.normal(size=(12, 2))[item, (subj + item) % 2],
        RT=random.lognormal(6, 0.3, len(table)),
    )


TABLE = corpus()


@pytest.mark.parametrize("level", ["text", "sentence", "word", "reader", "trial"])
def test_a_columns_level_is_found_in_any_order_of_rows(level):
    gappy = TABLE.sample(frac=0.8, random_state=0)
    gappy.loc[gappy.index[::7], f"of_{level}"] = np.nan
    assert level_of(gappy, f"OF_{level}") == level
    assert level_of(gappy, "rt") == "reading"


def test_levels_are_found_under_other_names_and_restarting_numbers():
    table = experiment(words=3)
    levels = [level_of(table, name) for name in ("plausibility", "surprisal", "group", "RT")]
    assert levels == ["item", "sentence", "reader", "reading"]
    assert level_of(TABLE.assign(sentence_id=TABLE.sentence_id % 4), "of_sentence") == "sentence"


def test_an_item_for_each_word_does_not_hide_the_sentences():
    # As in UCL, an item is a sentence's beginning, which several sentences can share.
    table = TABLE.assign(item=TABLE.length.rank().mask(TABLE.word_index == 1, 0))
    assert [level_of(table, name) for name in ("of_sentence", "of_word")] == ["sentence", "word"]


def test_a_measure_gets_one_row_for_each_observation():
    rows = at_own_level(TABLE, "correct", ["length"])
    expected = TABLE.groupby(["reader", "sentence_id"])[["correct", "length"]].mean()
    assert rows[["correct", "length"]].to_numpy() == approx(expected.to_numpy())
    assert "rt" not in rows and "word_index" not in rows
    assert at_own_level(TABLE, "rt", ["length"]) is TABLE
    with pytest.raises(ReadlabError, match="kind varies within a trial"):
        at_own_level(TABLE.assign(kind=TABLE.word_index.astype(str)), "correct", ["kind"])


@pytest.mark.parametrize(
    ("right", "missing"),
    [
        ("of_word + (of_word | reader) + (1 | sentence_id)", [WORD]),
        ("of_word + (1 | reader) + (of_word | sentence_id)", [WORD]),
        ("poly(of_word, 2)", [WORD]),
        (f"of_sentence + (1 | reader) + {WORD}", ["(1 | sentence_id)"]),
        (f"of_text + {GROUPS}", ["(1 | text_id)"]),
        (f"of_reader + {WORD}", ["(1 | reader)"]),
        (f"of_trial + {GROUPS}", ["(1 | reader:sentence_id)"]),
        (
            f"length + scale(frequency) + of_word_prev1 + {GROUPS}",
            ["length_prev1", "scale(frequency_prev1)"],
        ),
    ],
)
def test_the_missing_terms_are_named_and_complete_the_formula(right, missing):
    fit = readlab.fit(TABLE, f"log(rt) ~ {right}")
    assert fit.missing_terms == fit.to_dict()["missing_terms"] == missing
    assert f"Add {' + '.join(missing)}." in fit.summary()
    assert readlab.fit(TABLE, " + ".join([fit.formula, *missing])).warnings == []


@pytest.mark.parametrize(
    ("table", "formula"),
    [
        (TABLE, "rt ~ of_word + (1 | reader) + (1 | sentence_id/word_index)"),
        (TABLE, "rt ~ of_text + of_sentence + (1 | text_id/sentence_id)"),
        (TABLE.assign(token=TABLE.length.rank()), "rt ~ of_word + (1 | token)"),
        (TABLE.assign(type=TABLE.length.round()), "rt ~ I(type^2) + (1 | type)"),
        (TABLE, f"rt ~ factor(reader) + of_word + {WORD}"),
        (TABLE.assign(rt_prev1=TABLE.rt.shift()), f"rt ~ length + rt_prev1 + {GROUPS}"),
        (TABLE, f"rt ~ length + frequency + length_prev1 + {GROUPS}"),
        (TABLE[TABLE.reader == 0].drop(columns="reader"), "rt ~ of_word"),
        (experiment(), "RT ~ cond + (cond | Subj) + (1 | Item)"),
        (experiment(), "RT ~ cond * group + (cond | Subj) + (cond * group | Item)"),
        (experiment(words=3), "RT ~ cond + (cond | Subj) + (cond | Item)"),
    ],
)
def test_a_sound_model_is_not_faulted(table, formula):
    assert terms_lacking(table, formula) == []


def test_an_experiments_columns_may_have_their_usual_names():
    table = experiment()
    assert terms_lacking(table, "rt ~ plausibility + (1 | subj)") == ["(1 | Item)"]
    assert terms_lacking(table, "rt ~ group + (1 | item)") == ["(1 | Subj)"]
    assert terms_lacking(table, "rt ~ surprisal + (1 | item)") == ["(1 | Item:cond)"]
    assert terms_lacking(table, "rt ~ cond + (1 | subj)") == ["(1 | Item)", "(1 | Item:cond)"]


def test_an_answer_repeated_on_every_word_is_faulted():
    formula = "correct ~ of_sentence + (1 | reader) + (1 | sentence_id)"
    fit = readlab.fit(TABLE, formula, family="binomial")
    assert fit.missing_terms == ["one row per trial"]
    assert "'word_index == 1'" in fit.warnings[-1]
    assert readlab.fit(TABLE, formula, family="binomial", where="word_index == 1").warnings == []


def test_the_commands_give_the_term_in_text_and_json(command, tmp_path):
    TABLE.to_csv(file := tmp_path / "times.csv", index=False)
    baseline = "log(rt) ~ length + (1 | reader)"
    assert f"Add {WORD}." in command("fit", file, baseline)[1]
    assert f"Add {WORD}." in command("lrt", file, baseline, "of_word")[1]
    tested = json.loads(command("lrt", file, baseline, "of_word", "of_reader", "--json")[1])
    assert [row["missing_terms"] for row in tested["models"]] == [[WORD], []]
    ranked = json.loads(command("gain", file, baseline, "of_word_prev1", "--json")[1])
    assert ranked["models"][0]["missing_terms"] == ["length_prev1"]


MEANS = TABLE[TABLE.reader == 0].drop(columns="reader")
STIMULI = f"(1 | text_id) + (1 | sentence_id) + {WORD}"


@pytest.mark.parametrize(
    ("table", "measure", "predictors", "controls", "expected"),
    [
        (
            TABLE,
            "rt",
            ["of_word_prev1"],
            ["length", "of_sentence"],
            "log(rt) ~ length + of_sentence + length_prev1 + of_word_prev1"
            f" + (1 + of_word_prev1 || reader) + {STIMULI}",
        ),
        (TABLE, "1000/rt", ["of_reader"], [], f"1000/rt ~ of_reader + (1 | reader) + {STIMULI}"),
        (MEANS, "rt", ["of_text"], [], "log(rt) ~ of_text + (1 | text_id) + (1 | sentence_id)"),
        (
            TABLE,
            "correct",
            ["of_reader"],
            [],
            "correct ~ of_reader + (1 | reader) + (1 | text_id) + (1 | sentence_id)",
        ),
        (
            experiment().drop(columns="position"),
            "RT",
            ["cond", "group"],
            [],
            "log(RT) ~ cond + group + (1 + cond | Subj) + (1 + cond + group | Item)",
        ),
    ],
)
def test_the_calibrated_formula_follows_the_levels(table, measure, predictors, controls, expected):
    assert calibrated_formula(table, measure, predictors, controls) == expected
    rows = at_own_level(table, measure) if measure in table else table
    assert readlab.fit(rows, expected, family=family_of(table, measure)).warnings == []


def test_a_predictor_of_word_types_gets_their_intercepts():
    table = TABLE.assign(word=TABLE.length.round(1).astype(str), norm=TABLE.length.round(1) ** 2)
    table["partly"] = table.norm + table.of_word
    assert calibrated_formula(table, "rt", ["norm"]).endswith("+ (1 | word)")
    assert calibrated_formula(table, "rt", ["partly"]).endswith("+ (1 | word)")
    assert "(1 | word)" not in calibrated_formula(table, "rt", ["of_word"], ["norm"])


def folds_of(table, *models, baseline="log(rt) ~ 1", **options):
    gains = readlab.held_out_gain(table, baseline, models, permutations=99, **options)
    return list(zip(gains.by, gains.folds, strict=True))


def test_folds_follow_the_highest_shared_level():
    many = corpus(readers=3, texts=12, sentences=2)
    assert folds_of(many, "of_word", "of_trial") == [("sentence_id", 10)] * 2
    assert folds_of(many, "of_word", "of_text") == [("text_id", 10)] * 2
    assert folds_of(many, "of_word", "of_reader") == [("sentence_id", 10), ("reader", 3)]
    assert folds_of(experiment(), "surprisal") == [("Item", 10)]


def test_few_texts_are_held_out_singly_and_only_for_their_own_predictor():
    assert folds_of(TABLE, "of_word", "of_text") == [("sentence_id", 10), ("text_id", 6)]
    with pytest.raises(ReadlabError, match="there are only 2"):
        folds_of(corpus(texts=2), "of_text")


def test_folds_that_split_a_text_are_faulted():
    gains = readlab.held_out_gain(TABLE, "log(rt) ~ 1", "of_text", by="SENTENCE_ID")
    assert gains.missing_terms[0] == "folds by text_id"


def test_a_null_text_level_predictor_seldom_wins():
    def wins(seed, by):
        table = corpus(seed, readers=1, texts=8, sentences=12)
        table["y"] = (
            np.log(table.rt) + np.random.default_rng([seed, 1]).normal(size=8)[table.text_id]
        )
        gains = readlab.held_out_gain(table, "y ~ 1", "of_text", by=by, folds=4, permutations=199)
        return gains.p[0] < 0.05

    assert sum(wins(seed, None) for seed in range(12)) <= 1
    assert sum(wins(seed, "sentence_id") for seed in range(12)) >= 4
