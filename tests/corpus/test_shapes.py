"""Studies that lack readers or words, or that keep their columns in other places."""

import numpy as np
import pandas as pd
import pytest

import readlab
from readlab.corpus.loading import load_corpus
from readlab.corpus.settings import CorpusSettings
from readlab.errors import ReadlabError

READINGS = pd.DataFrame(
    {
        "reader": np.repeat(["a", "b"], 3),
        "item": 1,
        "word_index": [1, 2, 3] * 2,
        "word": ["Owls", "do", "hide."] * 2,
        "rt": [300, 310, 320, 400, 410, 420],
    }
)
MEANS = READINGS[:3].drop(columns="reader")


def load(table, stimuli=None, exclude=None, **keys):
    return readlab.load_study({"file": table, **keys}, stimuli, exclude=exclude)


def test_word_means_load_in_any_order_and_may_hold_shares():
    corpus, _ = load(MEANS.assign(skipped=[0.5, 0.1, 0], cloze=[1, 2, 3])[::-1])
    assert (corpus.has_words, corpus.has_readers) == (True, False)
    assert corpus.joined()[["word", "rt", "skipped"]].to_numpy().tolist()[0] == ["Owls", 300, 0.5]
    assert readlab.spillover(corpus.words, "cloze")["cloze_prev1"].tolist()[1:] == [1, 2]


def test_means_that_lack_each_first_word_take_it_from_their_sentence():
    means = MEANS[1:].assign(sentence="Owls do hide.", word_index=[1, 2], cloze=[0.2, 0.3])
    corpus, _ = load(means, columns={"text": "sentence"})
    assert corpus.words["cloze"].fillna(0).tolist() == [0, 0.2, 0.3]
    assert corpus.joined()[["word", "rt"]].to_numpy().tolist() == [["do", 310], ["hide.", 320]]


@pytest.mark.parametrize("lacking", [[], ["word_index"], ["word", "word_index"]])
def test_readers_under_another_name_are_not_taken_for_means(lacking):
    many = pd.concat(READINGS[:3].assign(reader=reader) for reader in "abc")
    with pytest.raises(ReadlabError, match="reader: YOUR_COLUMN"):
        load(many.rename(columns={"reader": "pp"}).drop(columns=lacking))


def test_an_experiment_with_no_words_has_its_exclusions():
    trials = pd.DataFrame({"subj": [1, 1, 2, 2], "RT": [300, 9000, 400, 500], "ok": [1, 1, 0, 1]})
    corpus, counts = load(trials, exclude={"trials": "ok == 0 & RT < 450", "times": [80, 5000]})
    assert not corpus.has_words
    assert corpus.joined()["rt"].fillna(0).tolist() == [300, 0, 500]
    assert counts["excluded"].tolist() == [0, 1, 1, 0, 1]
    with pytest.raises(ReadlabError, match="no words"):
        load(trials, exclude={"edges": True})
    with pytest.raises(ReadlabError, match="row 5 repeats every value"):
        load(pd.concat([trials.assign(item=[1, 2, 1, 2])] * 2))


def test_only_what_several_readers_agree_on_moves_to_the_words():
    table = READINGS.assign(cloze=[1, 2, 3] * 2, pupil=[1, 2, 3, 1, 2, 4], age=20)
    corpus, _ = load(table)
    assert set(corpus.words) - set(READINGS) == {"sentence_id", "cloze"}
    assert corpus.joined()[table.columns].to_numpy().tolist() == table.to_numpy().tolist()
    assert "cloze" not in load(table[:3])[0].words
    assert load(table[:3], predictors="cloze")[0].words["cloze"].tolist() == [1, 2, 3]
    with pytest.raises(ReadlabError, match="row 6 has another pupil"):
        load(table, predictors="pupil")


def test_columns_are_derived_from_the_files_names_or_the_standard_ones():
    table = READINGS.rename(columns={"rt": "Time (ms)"}).assign(fixated=[1, 0, None] * 2)
    columns = {"rt": "Time (ms)", "skipped": "fixated == 0", "slow": "rt - 300"}
    readings = load(table, columns=columns, rows="reader == b")[0].readings
    assert readings["skipped"].fillna(-1).tolist() == [0, 1, -1]
    assert readings["slow"].tolist() == [100, 110, 120]


def test_rows_that_are_not_chosen_spoil_no_column(write):
    path = write("r.csv", READINGS.to_csv(index=False) + "a,intro,none,Welcome,n.a.\n")
    corpus, counts = load(path, rows="item != intro")
    assert corpus.joined()["rt"].tolist() == READINGS["rt"].tolist()
    assert counts.iloc[-1].tolist() == ["rows that do not meet item != intro", "rows", 1, 6]


def test_stimuli_in_several_files_are_texts_only_if_the_user_says_so(write, tmp_path):
    write("a.txt", "He ran.\nShe sat.\n")
    write("b.txt", "Go.\n")

    def words(**keys):
        settings = {"folder": str(tmp_path), "stimuli": {"file": "*.txt", **keys}}
        return load_corpus(CorpusSettings.checked(settings))[0].words

    assert words()["sentence_id"].tolist() == [1, 1, 2, 2, 3]
    assert "text_id" not in words()
    assert words(columns={"text_id": "file"})["text_id"].tolist() == list("aaaab")


def test_fillers_may_lack_the_items_columns(write):
    files = [
        write("items.csv", "item,condition,text\n2,a,Go.\n"),
        write("fillers.tsv", "Item\tSentence\n1\tOwls do hide.\n"),
    ]
    corpus, _ = load(READINGS, files)
    assert corpus.words["sentence_id"].tolist() == ["2-a", "1", "1", "1"]


@pytest.mark.parametrize(
    ("header", "keys"), [("R1,R2,R3", {}), ("NP,Adv,V", {"regions": ["np", "adv", "v"]})]
)
def test_stimuli_may_have_a_column_for_each_region(write, header, keys):
    path = write("s.csv", f"item,{header}\n1,The owl,,hid.\n2,007,NA,ran.\n")
    first, _, last = header.split(",")
    readings = pd.DataFrame({"reader": 1, "item": 1, "region": [last, first], "rt": [300, 400]})
    corpus, _ = load(readings, {"file": path, **keys})
    assert corpus.words["word"].tolist() == ["The owl", "hid.", "007", "NA", "ran."]
    assert corpus.joined()[["word", "rt"]].to_numpy().tolist() == [["hid.", 300], ["The owl", 400]]


EYES = READINGS[:3].drop(columns="rt")
EYES = EYES.assign(FFD=[200, 180, 210], FPRT=[200, 0, 210], regression_out=[0, 0, 1], fix=[1, 0, 1])


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (EYES, {}),
        (EYES.assign(FFD=[200, 0, 210], FPRT=[200, 180, 210]), {}),
        (EYES.replace({"FPRT": {0: None}}), {}),
        (EYES, {"skipped": "fix == 0"}),
    ],
)
def test_a_word_with_no_first_pass_has_no_first_pass_measures(table, columns):
    readings = load(table.astype({"FPRT": float}), columns=columns)[0].readings
    expected = [[200, 200, 0], [np.nan] * 3, [210, 210, 1]]
    np.testing.assert_array_equal(readings[["FFD", "FPRT", "regression_out"]], expected)


def test_a_column_of_fixated_words_is_refused_as_skips():
    with pytest.raises(ReadlabError, match="skipped: YOUR_COLUMN == 0"):
        load(EYES, columns={"skipped": "fix"})


@pytest.mark.parametrize("table", [READINGS[:3], MEANS], ids=["readers", "means"])
def test_a_measure_may_be_negative(table):
    table = table.assign(N400=[-1.2, 0, -0.3])
    corpus, counts = load(table, exclude={"times": {"N400": [None, 3]}})
    assert corpus.joined()["N400"].tolist() == [-1.2, 0, -0.3]
    assert counts["remaining"].iloc[-1] == 3
    with pytest.raises(ReadlabError, match=r"2 of the 3 values of N400.* can be negative"):
        load(table, exclude={"times": {"N400": [0, 3]}})


def test_no_row_that_is_kept_is_marked_as_excluded():
    joined = load(READINGS, exclude={"edges": True})[0].joined()
    assert joined[["word", "edges_excluded"]].to_numpy().tolist() == [["do", False]] * 2


@pytest.mark.parametrize(
    ("keys", "first", "total"),
    [
        ({}, [50, 40, 30], [250, 40, 330]),
        ({"drop_fixations_below": 80}, [200, 0, 240], [200, 0, 240]),
        ({"merge_fixations_below": 80}, [250, 40, 330], [250, 40, 330]),
        ({"merge_fixations_below": 80, "drop_fixations_below": 45}, [250, 0, 330], [250, 0, 330]),
    ],
)
def test_short_fixations_are_merged_within_a_word_or_dropped(keys, first, total):
    fixations = pd.DataFrame({"reader": 1, "item": 1, "word_index": [1, 1, 2, 3, 3, 3]})
    fixations["fixation_duration"] = [50, 200, 40, 30, 240, 60]
    readings = load(fixations, MEANS[["item", "word"]], first_word=1, **keys)[0].readings
    assert readings[["FFD", "TFT"]].fillna(0).T.to_numpy().tolist() == [first, total]


def test_linger_ignores_a_tag_that_stands_apart(write):
    items = write("items", "# pets 1 a\nThe@det goat @noun slept.@verb\n")
    rows = ["0 The det 310", "1 goat - 350", "2 slept. verb 420"]
    corpus, _ = load(write("1.dat", "".join(f"1 pets 1 a {row}\n" for row in rows)), items)
    assert corpus.joined()["region"].fillna("").tolist() == ["det", "", "verb"]


def test_lingers_microseconds_are_named_even_with_cut_offs(write):
    times = [310422, 350918, 2804, 820377]
    path = write("1.dat", "".join(f"1 pets 1 a {n} w - {t}\n" for n, t in enumerate(times)))
    with pytest.raises(ReadlabError, match="unit: us"):
        load(path, exclude={"times": [100, 3000]})
    assert load(path, unit="us")[0].readings["rt"].round().tolist() == [310, 351, 3, 820]


def test_lingers_stop_making_sense_results_have_a_ninth_field(write):
    items = write("items", "# pets 1 a\nGoats sleep green ideas.\n")
    rows = ["0 Goats - 310 1", "1 sleep - 350 1", "2 green - 900 0", "? Y 1 1200"]
    corpus, _ = load(write("1.dat", "".join(f"1 pets 1 a {row}\n" for row in rows)), items)
    found = corpus.readings[["rt", "makes_sense", "accuracy"]].to_numpy().tolist()
    assert found == [[310, 1, 1], [350, 1, 1], [900, 0, 1]]


@pytest.mark.parametrize("columns", [{}, {"word_index": "pos", "condition": "cond"}])
def test_lingers_results_as_a_table_may_have_their_questions(write, columns):
    rows = ["0 Goats - 310", "1 sleep. - 350", "? Y 1 1200"]
    text = "subj expt item cond pos word region rt\n" + "".join(f"1 pets 1 a {r}\n" for r in rows)
    corpus, _ = load(write("all.tsv", text.replace(" ", "\t")), columns=columns)
    assert corpus.readings[["rt", "accuracy"]].to_numpy().tolist() == [[310, 1], [350, 1]]


def test_data_viewer_does_not_escape_a_words_own_quotation_mark(write):
    words = ["He", '"stop', 'now."', '"no"']
    text = '"RECORDING_SESSION_LABEL"\t"TRIAL_INDEX"\t"IA_ID"\t"IA_LABEL"\t"IA_DWELL_TIME"\r\n'
    text += "".join(f'"p1"\t1\t{n}\t"{word}"\t200\r\n' for n, word in enumerate(words, start=1))
    joined = load(write("ia.xls", text, "utf-16"))[0].joined()
    assert joined[["reader", "word"]].to_numpy().tolist() == [["p1", word] for word in words]


@pytest.mark.parametrize(
    ("name", "folder", "files"),
    [
        ("zuco", "geco-zuco", "*/data/zuco/**/*-feats.csv"),
        ("husain_2014", "husain-2014", "*/data.txt"),
    ],
)
def test_a_named_corpus_accounts_for_every_row_of_its_files(corpora, name, folder, files):
    corpus, counts = load_corpus(CorpusSettings(format=name, folder=str(corpora / folder)))
    header = name == "zuco"
    lines = sum(len(p.read_bytes().splitlines()) - header for p in (corpora / folder).glob(files))
    rows = counts[counts["unit"] == "rows"]
    assert (lines - rows["excluded"].cumsum()).tolist() == rows["remaining"].tolist()
    assert rows["remaining"].iloc[-1] == len(corpus.readings) < lines


def test_a_real_files_first_passes_agree_with_its_own_column_for_them(hindi):
    table = hindi.joined()[["reader", "sentence_id", "word_index", "FFD", "FFP", "FPRT", "RPD"]]
    readings = load(table)[0].readings
    assert (table["FPRT"] > 0).sum() > table["FFP"].sum()
    assert readings["FPRT"].notna().equals(table["FFP"] == 1)
    with pytest.raises(ReadlabError, match="turn it round"):
        load(table, columns={"skipped": "FFP"})
