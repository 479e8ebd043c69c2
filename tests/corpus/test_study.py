"""A researcher's own stimuli and readings, in the forms in which people keep them."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

from readlab.corpus.loading import load_corpus, load_study
from readlab.corpus.settings import CorpusSettings
from readlab.errors import ReadlabError
from readlab.io.tables import write_table

STIMULI = "item,condition,text\n1,a,The niño ran.\n1,NA,NA is 007 .\n"
WORDS = ["The", "niño", "ran.", "NA", "is", "007", "."]
ROWS = pd.DataFrame(
    {
        "reader": ["ann"] * 3 + ["NA"] * 4,
        "item": 1,
        "condition": ["a"] * 3 + ["NA"] * 4,
        "word_index": [1, 2, 3, 1, 2, 3, 4],
        "word": WORDS,
        "rt": [301, 302, 303, 401, 402, 403, 404],
    }
)
READINGS = ROWS.to_csv(index=False)


def csv(table):
    return table.to_csv(index=False)


@pytest.fixture
def load(tmp_path):
    """Save the stimuli as s.csv and the readings as r.csv, or `files`, and load them."""

    def run(stimuli=STIMULI, readings=READINGS, files=None, s=None, r=None, **settings):
        for name, text in (files or {"s.csv": stimuli, "r.csv": readings}).items():
            if text is not None:
                (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        parts = {"readings": {"file": "r.csv"} | (r or {})}
        if stimuli is not None:
            parts["stimuli"] = {"file": "s.csv"} | (s or {})
        return load_corpus(CorpusSettings.checked({"folder": str(tmp_path)} | parts | settings))

    return run


def times(corpus):
    return corpus.joined()[["word", "rt"]].to_numpy().tolist()


EXPECTED = ROWS[["word", "rt"]].to_numpy().tolist()
BY_WORD = ROWS[["item", "condition", "word_index", "word"]]
FORMS = {
    "clean": {},
    "positions from 0": {"readings": csv(ROWS.assign(word_index=ROWS["word_index"] - 1))},
    "positions from 0 and no words": {
        "readings": csv(ROWS.assign(word_index=ROWS["word_index"] - 1).drop(columns="word"))
    },
    "no positions": {"readings": csv(ROWS.drop(columns="word_index"))},
    "no identifiers": {"readings": csv(ROWS.drop(columns=["item", "condition"]))},
    "no stimuli": {"stimuli": None},
    "no stimuli and no identifiers": {
        "stimuli": None,
        "readings": csv(ROWS.drop(columns=["item", "condition"])),
    },
    "decomposed Unicode": {"stimuli": unicodedata.normalize("NFD", STIMULI)},
    "a word a row, from 0": {
        "stimuli": csv(BY_WORD.assign(word_index=BY_WORD["word_index"] - 1).iloc[::-1]),
        "readings": csv(ROWS.drop(columns="word")),
    },
    "a word a row, in order": {"stimuli": csv(BY_WORD.drop(columns="word_index"))},
    "a text file": {
        "files": {"s.txt": "NA is 007 .\n\nThe niño ran.\n", "r.csv": READINGS},
        "s": {"file": "s.txt"},
    },
    "a target word beside the sentence": {
        "stimuli": "item,condition,sentence,word\n1,a,The niño ran.,niño\n1,NA,NA is 007 .,is\n"
    },
    "other names": {
        "stimuli": STIMULI.replace("item,condition,text", "Set,Cond,Satz"),
        "s": {"columns": {"sentence_id": ["set", "cond"], "text": "Satz"}},
        "readings": "Subject,Set,Cond,word,shown,RT\n" + READINGS.partition("\n")[2],
        "r": {"columns": {"sentence_id": ["Set", "Cond"], "word_index": "word", "word": "shown"}},
    },
    "seconds": {"readings": csv(ROWS.assign(rt=ROWS["rt"] / 1000)), "r": {"unit": "s"}},
    "a file for each reader": {
        "files": {
            "s.csv": STIMULI,
            "a.csv": csv(ROWS.iloc[:3, 1:]),
            "b.csv": ROWS.iloc[3:, 1:].to_csv(index=False, sep=";").encode("utf-16"),
        },
        "r": {"file": "*.csv"},
    },
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_word_gets_its_own_time(load, form, tmp_path):
    corpus, counts = load(**form)
    assert times(corpus) == EXPECTED
    assert corpus.readings["reader"].nunique() == 2
    assert counts.to_numpy().tolist() == [["read", "rows", 0, 7]]
    for table in (corpus.words, corpus.readings):
        table.to_parquet(tmp_path / "saved.parquet", index=False)
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "saved.parquet"), table)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".tsv", None])
def test_python_loads_files_and_dataframes_alike(tmp_path, suffix):
    sources = [ROWS, BY_WORD]
    if suffix:
        sources = [tmp_path / f"{name}{suffix}" for name in "rs"]
        for table, path in zip([ROWS, BY_WORD], sources, strict=True):
            write_table(table, path)
    assert times(load_study(*sources)[0]) == EXPECTED


def test_regions_are_split_at_their_separator(load):
    readings = "reader,item,word_index,rt\n1,7,1,500\n1,7,2,600\n"
    for mark, settings in (("|", {}), (" / ", {"separator": "/"})):
        corpus, _ = load(f"item,text\n7,The old man{mark}sat down.\n", readings, s=settings)
        assert times(corpus) == [["The old man", 500], ["sat down.", 600]]


def test_positions_may_run_through_a_text(load):
    stimuli = "text_id,sentence_id,text\nA,1,He ran.\nA,2,She did not.\n"
    rows = pd.DataFrame(
        {"reader": 1, "word_index": range(5), "word": ["He", "ran.", "She", "did", "not."]}
    ).assign(rt=range(300, 305))
    for readings in (rows, rows.drop(columns="word").assign(text_id="A")):
        corpus, _ = load(stimuli, csv(readings))
        assert times(corpus) == rows[["word", "rt"]].to_numpy().tolist()
        assert corpus.readings["word_index"].tolist() == [1, 2, 1, 2, 3]


def changed(old, new):
    """The readings with a title and empty rows, so that the word 007 is on line 11."""
    titled = "My study\n\n" + READINGS.replace("302\n", "302\n\n,,,,,\n")
    assert old in titled
    return titled.replace(old, new)


NO_WORDS = ROWS.drop(columns="word")
FAULTS = {
    r"r.csv, line 11 repeats a reader's word from .*r.csv, line 10": {
        "readings": changed("3,007", "2,is")
    },
    r"r.csv, line 11 has the word '7' for reader NA, where .*s.csv, line 3 has '007'": {
        "readings": changed("007", "7")
    },
    r"line 11 has rt -403, which no time": {"readings": changed("403", "-403")},
    r"line 11 has rt 1.403, which may be a number of th": {"readings": changed("403", "1.403")},
    r"line 11 has rt inf": {"readings": changed("403", "Inf")},
    r"line 11 has rt 9999999, which is over": {"readings": changed("403", "9999999")},
    r"line 11: The column 'rt' must hold numbers.*'4o3'": {"readings": changed("403", "4o3")},
    r"line 11 has the item-condition 2-NA, which the stimuli lack": {
        "readings": changed("1,NA,3", "2,NA,3")
    },
    r"line 11 is of word 9": {"readings": changed("3,007", "9,007")},
    r"line 2 has FPRT 301, which cannot be above its TFT, 250": {
        "readings": csv(ROWS.rename(columns={"rt": "FPRT"}).assign(TFT=250))
    },
    r"If they are seconds": {"readings": csv(ROWS.assign(rt=0.3))},
    r"r.csv.*Did you mean 'condition'": {"r": {"columns": {"condition": "condtion"}}},
    r"Did you mean 'word_index'": {"r": {"columns": {"word_indx": "word_index"}}},
    r"Did you mean 'r.csv'": {"r": {"file": "r.cvs"}},
    r"where DVC notices": {"r": {"file": "../r.csv"}},
    r"r.csv.*columns: \{reader: YOUR_COLUMN\}": {
        "readings": csv(pd.concat([ROWS, ROWS.assign(reader="bo")])).replace("reader", "who")
    },
    r"s.csv, line 3 repeats the sentence 1.*\[item, condition\]": {
        "stimuli": STIMULI.replace("condition", "cond")
    },
    r"may be one off": {"readings": csv(NO_WORDS[NO_WORDS["word_index"] < 3])},
    r"or count regions": {"readings": csv(NO_WORDS.iloc[:2].assign(word_index=[0, 1]))},
    r"If it marks regions": {"stimuli": STIMULI.replace(" ", "/")},
    r"line 3 has 'ran.', but the word before it .* has no row": {
        "stimuli": None,
        "readings": csv(ROWS.drop(index=1)),
    },
    r"line 4 may not be its sentence's last word": {
        "stimuli": None,
        "readings": csv(pd.concat([ROWS.iloc[3:6], ROWS.iloc[[3, 5]].assign(reader="bo")])),
    },
    r"line 3 has the word 'nino' for reader ann, where .*line 6 has 'niño'": {
        "stimuli": None,
        "readings": csv(pd.concat(ROWS[:3].assign(reader=r) for r in ("ann", "bo", "cy"))).replace(
            "niño", "nino", 1
        ),
    },
    r"past the limit, 5,000 words": {"stimuli": STIMULI + "2,a," + "a " * 5001},
}


@pytest.mark.parametrize(("message", "form"), FAULTS.items(), ids=range(len(FAULTS)))
def test_a_fault_is_refused_with_its_file_and_line(load, message, form):
    with pytest.raises(ReadlabError, match=message):
        load(**form)


def test_other_sentences_are_left_out_only_on_request_and_counted(load):
    corpus, counts = load(
        readings=READINGS + "ann,p1,a,1,Hello,999\n", exclude={"other_sentences": True}
    )
    assert times(corpus) == EXPECTED
    assert counts.iloc[-1].tolist() == ["sentences that the stimuli lack", "rows", 1, 7]


def test_a_trial_with_another_word_is_left_out_whole_on_request(load):
    corpus, counts = load(readings=changed("007", "7"), exclude={"other_words": True})
    assert times(corpus) == EXPECTED[:3]
    assert counts.iloc[-1].tolist() == ["trials with other words", "rows", 4, 3]


def test_a_column_of_words_that_is_empty_throughout_is_ignored(load):
    readings = "reader,sentence_id,word_index,word,rt\n" + "".join(
        f"a,1,{index},,{100 * index}\n" for index in (1, 2, 3)
    )
    corpus, _ = load("sentence_id,text\n1,The owl hid.\n", readings=readings)
    assert corpus.joined()[["word", "rt"]].to_numpy().tolist() == [
        ["The", 100],
        ["owl", 200],
        ["hid.", 300],
    ]


REPORT = """\
RECORDING_SESSION_LABEL TRIAL_INDEX IA_ID IA_LABEL IA_FIRST_FIXATION_DURATION \
IA_FIRST_RUN_DWELL_TIME IA_REGRESSION_PATH_DURATION IA_DWELL_TIME IA_SKIP IA_REGRESSION_OUT
s1 1 1 NA 200 200 200 200 0 0
s1 1 2 is 150 150 150 150 1 0
s1 1 3 007 210 300 450 300 0 1
s1 1 4 . . . . 0 1 .
s1 2 1 The . . . 0 1 .
s1 2 2 niño . . . 0 1 .
s1 2 3 ran. . . . 0 1 .
s2 1 1 The 220 220 220 220 0 0
s2 1 2 niño 230 230 230 230 0 0
s2 1 3 ran. 240 240 240 240 0 0
""".replace(" ", "\t")


@pytest.mark.parametrize("stimuli", [STIMULI, None], ids=["stimuli", "alone"])
def test_data_viewers_report_needs_no_mapping(load, stimuli):
    files = {"s.csv": stimuli, "ia.xls": REPORT.replace("\n", "\r\n").encode("utf-16")}
    corpus, counts = load(stimuli, files=files, r={"file": "ia.xls"})
    table = corpus.joined()
    assert table["word"].tolist() == WORDS[3:] + WORDS[:3]
    assert len(corpus.words) == 7
    np.testing.assert_array_equal(
        table[["FFD", "FPRT", "RPD", "TFT", "skipped", "regression_out"]][:4],
        [
            [200, 200, 200, 200, 0, 0],
            [np.nan, np.nan, np.nan, 150, 1, np.nan],
            [210, 300, 450, 300, 0, 1],
            [np.nan, np.nan, np.nan, np.nan, 1, np.nan],
        ],
    )
    assert counts.iloc[-1].tolist() == ["trials with no fixation", "rows", 3, 7]


def test_a_trial_variable_does_not_take_the_place_of_the_reports_own_column(load):
    header, *rows = REPORT.splitlines()
    report = "\n".join([f"{header}\tword", *(f"{row}\ttarget" for row in rows)])
    assert sorted(load(None, report)[0].words["word"]) == sorted(WORDS)


def test_a_report_that_cannot_show_skips_is_refused(load):
    with pytest.raises(ReadlabError, match="again with IA_SKIP"):
        load(readings=REPORT.replace("IA_SKIP", "other"))


def test_a_mistyped_stimulus_is_not_taken_for_another_sentence(load):
    stimuli = "text\nThe old dog ran far away.\n"
    rows = pd.DataFrame(
        {"reader": 1, "word": ["The", "old", "dog", "run", "far", "away."], "rt": 300}
    )
    with pytest.raises(ReadlabError, match="line 5 has the word 'run'"):
        load(stimuli, csv(rows.assign(word_index=range(6))), exclude={"other_sentences": True})


ITEMS = "%\n# rc 1 a\nThe_dog@NP ran|.\n? Eh? Y\n\n# filler 1 -\nIt\nrained.\n! Eh {a b} a\n"
RESULTS = """\
# age: 20
{0} practice 1 - 0 Hello - 500
{0} filler 1 - 0 It - 310
{0} filler 1 - 1 rained. - 320
{0} filler 1 - ! {{a b}} 1 900
{0} rc 1 a 0 The_dog NP 410
{0} rc 1 a 1 ran - 420
{0} rc 1 a 2 . - 430
{0} rc 1 a % 5 {{}} 700
{0} rc 1 a ?q1 Y {1} 800
"""


@pytest.mark.parametrize("items", [ITEMS, None], ids=["items", "alone"])
def test_lingers_files_give_regions_and_accuracy(load, items):
    files = {"items": items, "1.dat": RESULTS.format(1, 1), "2.dat": RESULTS.format(2, 0)}
    corpus, counts = load(
        items,
        files=files,
        s={"file": "items"},
        r={"file": "*.dat"},
        exclude={"readers": "accuracy < 0.8", "trials": "experiment == filler"},
    )
    table = corpus.joined()
    assert times(corpus) == [["The dog", 410], ["ran", 420], [".", 430]]
    assert table.loc[0, ["reader", "trial", "word_index", "region"]].tolist() == [1, 3, 1, "NP"]
    assert counts["excluded"].tolist() == [0, 6, 2, 1, 5, 1, 2]


def test_a_real_linger_study_equals_its_named_reader(corpora):
    named, _ = load_corpus(CorpusSettings(format="husain_2014", folder=f"{corpora}/husain-2014"))
    results = corpora / "husain-2014/data/data.txt"
    # Readers saw a few words in different spellings.
    with pytest.raises(ReadlabError, match=r"line 245 has the word .* line 588 has"):
        load_study(results, results.with_name("final_items_all.txt"))
    own, _ = load_study(results, exclude={"other_words": True, "trials": "experiment != RC1"})
    columns = ["reader", "item", "condition", "word_index", "rt"]
    assert own.joined()[columns].to_numpy().tolist() == named.joined()[columns].to_numpy().tolist()
