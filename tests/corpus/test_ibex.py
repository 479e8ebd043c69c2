"""Ibex's and PCIbex's results. The files here imitate their layout, with invented contents."""

import csv
import io

import numpy as np
import pytest

import readlab
from readlab.corpus.loading import load_corpus
from readlab.corpus.settings import CorpusSettings
from readlab.errors import ReadlabError
from readlab.sample import experiment

ADDRESS = "c0ffee" * 5 + "ab"
FIRST = ["Time", "MD5 hash", "Controller name", "Item number", "Element number", "Type", "Group"]
DASHED = ["Word number", "Word", "Reading time", "Newline?", "Sentence (or sentence MD5)"]
QUESTION = ["Whether or not answer was correct (NULL if N/A)", "Time taken to answer"]
MAZE = ["Alternative", "Word on (0=left, 1=right)", "Correct", "Reading time to first answer"]
PENN = [*FIRST, "PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]


def comments(names, first=1):
    start = ["# Columns below this comment are as follows:"] * (first == 1)
    return start + [f"# {n}. {name}." for n, name in enumerate(names, start=first)]


def submission(lines, sent=1600000000):
    head = ["#", "# Results on some day.", "# USER AGENT: SecretBrowser (X, like Y)", "#"]
    return "\n".join([*head, *(x if x[0] == "#" else f"{sent},{ADDRESS},{x}" for x in lines), ""])


def dashed(number, label, group, sentence, start=300, element=0):
    words = enumerate(sentence.split(" "), start=1)
    head = f"DashedSentence,{number},{element},{label},{group}"
    rows = [f"{head},{n},{word},{start + n},false,{sentence}" for n, word in words]
    return comments(FIRST + DASHED) + rows


def question(number, label, group, right):
    names = [*FIRST, "Question (NULL if none)", "Answer", *QUESTION]
    return [*comments(names), f"Question,{number},1,{label},{group},Is it so?,Yes,{right},900"]


def classic(start=300):
    return [
        *comments([*FIRST, "Field name", "Field value"]),
        "Form,1,0,intro,NULL,name,Secret Name",
        *dashed(2, "practice", "NULL", "Try this.", start),
        *dashed(5, "amb_long", 3, "Sadly%2C 50%25 of goats sleep.", start),
        *question(5, "amb_long", 3, 0),
        *dashed(3, "filler", "NULL", "None is NULL here. ", start),
        *question(3, "filler", "NULL", "NULL"),
    ]


def penn(code, reply="F", start=300):
    """Two trials, with the farm's comments, which list only the columns that change."""
    lines = [*comments([*PENN, "Comments"])]
    lines += [f"PennController,0,0,form,NULL,TextInput,code,Final,{code},1,NULL"]
    for item, text in ((1, "Goats sleep."), (2, "Hens fly.")):
        head, logged = f"PennController,{item},0,main,NULL", f"{code},41,{item},a,F"
        lines += comments(["code", "age", "item_id", "cond", "expected", "Comments"], 13)
        lines += [f"{head},PennController,{item},_Trial_,Start,1,{logged},NULL"]
        lines += [f"{head},TextInput,why,Final,Secret {item},1,{logged},NULL"]
        lines += [f"{head},Key,reply,PressedKey,{reply if item == 1 else 'J'},1,{logged},Wait,ok"]
        lines += comments([*DASHED[2:], "Comments"], 18)
        event = f"{head},Controller-DashedSentence,spr"
        for n, word in enumerate(text.split(), start=1):
            lines += [f"{event},{n},{word},1,{logged},{start + n},false,{text},More"]
    return lines


def load(path, exclude=None, **keys):
    corpus, counts = readlab.load_study({"file": path, **keys}, exclude=exclude)
    return corpus.joined(), counts


@pytest.mark.parametrize("with_comments", [True, False])
def test_dashed_sentences_and_their_questions(write, with_comments):
    lines = submission(classic()).split("\n")
    text = "\n".join(line for line in lines if with_comments or not line.startswith("#"))
    table, counts = load(write("results", text))
    assert " ".join(table["word"]) == "Sadly, 50%25 of goats sleep. None is NULL here."
    assert table["rt"].tolist() == [301, 302, 303, 304, 305, 301, 302, 303, 304]
    trials = table.drop_duplicates("trial")[["trial", "item", "condition", "accuracy"]]
    assert trials.fillna(-1).to_numpy().tolist() == [
        [1, "3", "amb_long", 0],
        [2, "n3", "filler", -1],
    ]
    assert counts[["step", "excluded", "remaining"]].to_numpy().tolist() == [
        ["read", 0, 15],
        ["answers to questions", 2, 13],
        ["forms, messages and other events", 1, 12],
        ["displays with no word", 1, 11],
        ["practice trials", 2, 9],
    ]


@pytest.mark.parametrize("quoting", [None, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_quotation_marks_survive_a_spreadsheet(write, quoting):
    text = submission(dashed(1, "a", 1, '"Goats" say "no way."'))
    if quoting is not None:
        saved = io.StringIO()
        rows = [[*line.split(","), *[""] * 12][:12] for line in text.splitlines()]
        csv.writer(saved, delimiter=";", quoting=quoting).writerows(rows)
        text = saved.getvalue()
    assert " ".join(load(write("results.csv", text))[0]["word"]) == '"Goats" say "no way."'


def test_lines_that_are_described_as_a_cycle(write):
    lines = ["# The lines below this comment are in groups of 2."]
    layouts = [DASHED, ["Question (NULL if none)", "Answer", *QUESTION]]
    for number, names in enumerate(layouts, start=1):
        lines += [f"# Line {number}:"]
        lines += [f"#     Col. {n}: {name}." for n, name in enumerate(FIRST + names, start=1)]
    for item in (1, 2):
        lines += [f"Own,{item},0,a,{item},1,Word{item}.,{item}00,false,x"]
        lines += [f"Ask,{item},1,a,{item},So?,No,{item - 1},800"]
    table, _ = load(write("results", submission(lines)))
    assert table[["word", "rt", "accuracy"]].to_numpy().tolist() == [
        ["Word1.", 100, 0],
        ["Word2.", 200, 1],
    ]


def test_two_displays_of_a_trial_are_a_passage_and_a_rerun_is_a_new_trial(write):
    lines = dashed(1, "a", 1, "Goats sleep.") + dashed(1, "a", 1, "Hens fly.", 400, element=1)
    table, _ = load(write("results", submission(lines + lines)), critical=3)
    assert table["trial"].tolist() == [1] * 4 + [2] * 4
    assert table["sentence_id"].nunique() == 2
    assert table.loc[table["region"] == 0, "rt"].tolist() == [401, 401]


def test_ids_stay_when_results_are_added_and_one_address_may_be_two_readers(write):
    first, second = submission(classic()), submission(classic(), sent=1600000500)
    (alone,) = load(write("results", first))[0]["reader"].unique()
    appended = load(write("results", first + second))[0]["reader"].unique().tolist()
    before = load(write("results", second + first))[0]["reader"].unique().tolist()
    assert appended[0] == alone != appended[1]
    assert before == appended[::-1]


def test_results_that_were_sent_again_count_once(write):
    part = dashed(1, "a", 1, " ".join(["go"] * 24) + ".")
    whole = submission(part + dashed(2, "a", 2, "Hens fly."), sent=1600000060)
    alone = load(write("early", submission(part)))[0]
    table, counts = load([write("early", submission(part) + whole), write("late", whole)])
    assert len(table) == 26
    assert set(table["reader"]) == set(alone["reader"])
    assert counts.set_index("step").loc["results that were saved twice", "excluded"] == 50


@pytest.mark.parametrize("in_pcibex", [False, True])
def test_the_maze_has_times_only_for_correct_choices(write, in_pcibex):
    names = [*MAZE, "Sentence", "Total time to correct answer"]
    names = [*PENN, "Correct", *names, "Comments"] if in_pcibex else [*FIRST, *DASHED[:2], *names]
    lines = comments(names)
    for item, last in ((1, "no,None"), (2, "yes,700")):
        choices = zip(["Goats", "never", "fly."], ["yes,900", "no,800", last], strict=True)
        for n, (word, choice) in enumerate(choices):
            own, start = f"sky,1,{choice},x,950", f"{item},0,a,{item}"
            lines += [
                f"PennController,{start},Controller-Maze,m,{n},{word},1,F,{own},NULL"
                if in_pcibex
                else f"Maze,{start},{n},{word},{own}"
            ]
    table, counts = load(write("results", submission(lines)))
    assert table["word_index"].tolist() == [1, 2, 3] * 2
    assert table["rt"].fillna(0).tolist() == [900, 0, 0, 900, 0, 700]
    assert table["maze_correct"].fillna(-1).tolist() == [1, 0, -1, 1, 0, 1]
    assert table["after_error"].tolist() == [0, 0, 1] * 2
    assert counts["excluded"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(("start", "first_time"), [("7-start", 300), ("other", 0)])
def test_a_key_for_each_word(write, start, first_time):
    presses = {start: 1000, "0-Goats%2C": 1300, "1-start": 1650, "2-to-and-fro.": 2050, "go": 3000}
    lines = comments([*PENN, "item", "Comments"]) + [
        f"PennController,1,0,a,NULL,Key,{name},PressedKey, ,{time},7,Wait success"
        for name, time in presses.items()
    ]
    table, _ = load(write("results.csv", submission(lines)))
    assert table[["item", "word", "rt"]].fillna(0).to_numpy().tolist() == [
        [7, "Goats,", first_time],
        [7, "start", 350],
        [7, "to-and-fro.", 400],
    ]


@pytest.fixture
def two_readers(write):
    text = submission(penn("SecretA")) + submission(penn("SecretB", "J", 400), sent=1600000900)
    return write("results.csv", text)


def test_pcibex_has_logged_columns_and_choices(two_readers):
    table, _ = load(two_readers, columns={"accuracy": "reply == expected"})
    assert table["sentence_id"].tolist() == ["1-a", "1-a", "2-a", "2-a"] * 2
    assert table["rt"].tolist() == [301, 302] * 2 + [401, 402] * 2
    assert table["accuracy"].tolist() == [1, 1, 0, 0, 0, 0, 0, 0]


def test_nothing_personal_is_written_unless_it_is_asked_for(two_readers, command, tmp_path, caplog):
    out = tmp_path / "out.csv"
    options = ["--rows", "code != SecretB", "--column", "older=age > 40", "-o", out]
    printed = command("load", two_readers, *options)
    table = readlab.read_table(out)
    assert (len(table), set(table["older"])) == (4, {1})
    assert not {"age", "code"} & set(table.columns)
    for secret in ("SecretA", "Secret 1", "SecretBrowser", ADDRESS[:8], "1600000"):
        assert secret not in out.read_text() + str(printed) + caplog.text
    assert set(load(two_readers, keep="age")[0]["age"]) == {41}
    assert set(load(two_readers, columns={"reader": "code"})[0]["reader"]) == {"SecretA", "SecretB"}


@pytest.mark.parametrize("keys", [{"rows": "code == x"}, {"columns": {"mine": "code + 1"}}])
def test_a_message_does_not_list_personal_values(two_readers, keys):
    with pytest.raises(ReadlabError, match="values of code") as error:
        load(two_readers, **keys)
    assert "Secret" not in str(error.value)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-22], "has 1. fields, where 21"),
        (lambda text: text.replace("Hens,1", "Hens,ducks,1"), "has 22 fields, where 21"),
        (lambda text: text + f"Secret,{ADDRESS}\n", "neither a comment nor"),
        (lambda text: text + text.splitlines()[-1], "repeats the line above"),
        (lambda text: text.replace("spr,1,Hens", "spr,x,Hens"), "whose line is missing"),
        (lambda text: text[text.index("1600000000") :], "no comments above it"),
        (lambda text: text[: text.index("# 13. code")], "no reading times"),
    ],
)
def test_a_damaged_file_is_refused_without_being_quoted(write, damage, message):
    with pytest.raises(ReadlabError, match=message) as error:
        load(write("results.csv", damage(submission(penn("SecretA")))))
    assert "Secret" not in str(error.value)
    assert ADDRESS not in str(error.value)


def test_breaks_and_negative_times_are_counted(write):
    text = submission(dashed(1, "a", 1, "Goats never fly."))
    table, counts = load(write("results", text.replace(",301,", ",-5,").replace("302", "700000")))
    assert table["rt"].fillna(0).tolist() == [0, 0, 303]
    assert counts["step"].tolist() == ["read", "negative times", "breaks of over ten minutes"]


def test_the_simulated_experiment_gives_its_design_and_effects(tmp_path):
    experiment.write_pcibex_results(tmp_path / "results.csv", seed=1)
    design = {"factors": ["ambiguity", "length"], "critical": experiment.CRITICAL}
    settings = {
        "folder": str(tmp_path),
        "readings": {"file": "results.csv", **design},
        "exclude": {"readers": "accuracy < 0.75", "trials": "label == filler"},
    }
    corpus, counts = load_corpus(CorpusSettings.checked(settings))
    table = corpus.joined()
    critical = table[table["region"] == 0]
    assert set(critical["word"]) == {"was", "would", "had", "could"}
    assert critical["reader"].nunique() == experiment.READERS - 1
    assert set(critical.groupby(["reader", "ambiguity", "length"]).size()) == {4}
    means = np.log(table["rt"]).groupby([table["region"], table["ambiguity"]]).mean()
    for region, effect in {-1: 0, 0: experiment.EFFECTS[0]["ambiguity"]}.items():
        assert means[region, "amb"] - means[region, "unamb"] == pytest.approx(effect, abs=0.07)
    lines = (tmp_path / "results.csv").read_text().splitlines()
    left_out = counts.loc[counts["unit"].isin(["rows", "readings"]), "excluded"].sum()
    assert left_out + len(table) == sum(not line.startswith("#") for line in lines)
