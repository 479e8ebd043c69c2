"""jsPsych's and PsychoPy's data. The files here imitate their layout, with invented contents."""

import json

import pandas as pd
import pytest

import readlab
from readlab.errors import ReadlabError

WORDS, TIMES = ["Goats", "never", "fly."], [320, 345, 400]
KEYBOARD = "html-keyboard-response"
FORM = {"trial_type": "survey-text", "rt": 9000, "response": {"name": "Secret Name"}}
SHOWN = list(zip([None, *WORDS], [510, *TIMES], strict=True))
WINDOW = ["_____ _____ ____", "Goats _____ ____", "_____ never ____", "_____ _____ fly."]
SENTENCES = {
    "lists": [{"rt": [510, *TIMES], "word": [None, *WORDS]}],
    "named lists": [{"spr_rts": [510, *TIMES], "spr_words": [None, *WORDS]}],
    "a list and a sentence": [{"rt": TIMES, "stimulus": "Goats never fly."}],
    "records": [{"results": [{"rt": t, "segment": w or "_____"} for w, t in SHOWN]}],
    "numbered rows": [
        {"rt_word": t, "word": w, "word_number": n} for n, (w, t) in enumerate(SHOWN)
    ],
    "rows": [{"rt": t, "word": w} for w, t in SHOWN],
    "a window": [
        {"rt": t, "stimulus": f"<p class='my_text'>{screen.replace(' ', '&nbsp;')}</p>"}
        for screen, t in zip(WINDOW, [510, *TIMES], strict=True)
    ],
    "columns": [
        {f"rt{n}": t for n, t in enumerate([*TIMES, -1], start=1)}
        | {f"word{n}": w for n, w in enumerate(WORDS, start=1)}
    ],
}


def session(sentence, subject="Secret Worker", **more):
    """A form, two trials with a question each, and a later task that is scored too."""
    rows = [FORM]
    for item, right in ((1, True), (2, False)):
        rows += [row | {"item": item} for row in sentence]
        rows += [{"rt": 800, "stimulus": "Do they?", "correct": right, "response": "f"} | more]
    rows += [{"rt": 2000, "stimulus": "Now a test."}] * 2 + [{"rt": 600, "correct": True}] * 5
    common = {"trial_type": KEYBOARD, "time_elapsed": 1, "subject": subject, "pid": "Secret"}
    return [common | row | {"trial_index": n} for n, row in enumerate(rows)]


def as_csv(rows):
    def cell(value):
        return value if isinstance(value, str) else json.dumps(value)

    return pd.DataFrame([{k: cell(v) for k, v in row.items()} for row in rows]).to_csv(index=False)


def load(source, stimuli=None, **keys):
    corpus, counts = readlab.load_study({"file": source, **keys}, stimuli)
    return corpus.joined(), counts


@pytest.mark.parametrize("saved_as", ["csv", "json"])
@pytest.mark.parametrize("layout", SENTENCES)
def test_each_way_to_save_a_sentence_in_jspsych(write, layout, saved_as):
    rows = session(SENTENCES[layout])
    text = as_csv(rows) if saved_as == "csv" else json.dumps(rows)
    table, counts = load(write(f"data.{saved_as}", text))
    assert table["word"].tolist() == WORDS * 2
    assert table["rt"].tolist() == TIMES * 2
    assert table["word_index"].tolist() == [1, 2, 3] * 2
    assert table["accuracy"].tolist() == [1, 1, 1, 0, 0, 0]
    assert "Secret" not in table.to_csv()
    assert counts["remaining"].iloc[0] == len(rows) == counts.iloc[1, 2:].sum()
    assert counts["remaining"].iloc[-1] == 6


def test_sessions_in_one_file_and_a_data_frame(write):
    sessions = [session(SENTENCES["lists"], code) for code in ("s01", "Secret A", "Secret B", "")]
    table, _ = load(write("jatos.txt", "\n".join(map(json.dumps, sessions))))
    assert table.groupby("reader").size().tolist() == [6] * 4
    assert table["reader"].iloc[0] == "s01"
    assert load(pd.DataFrame(sessions[0]))[0]["rt"].tolist() == TIMES * 2


def test_words_that_were_shown_alone_and_a_derived_accuracy(write):
    sentence = [{"rt": t, "stimulus": f"<b>{w}</b>", "task": "read"} for w, t in SHOWN[1:]]
    rows = session(sentence, task="ask", expected="f")
    columns = {"word": "stimulus", "accuracy": "response == expected"}
    table, _ = load(write("data.csv", as_csv(rows)), columns=columns, rows="task == read")
    assert table[["word", "rt", "accuracy"]].to_numpy().tolist()[3:] == [
        [word, time, 1] for word, time in SHOWN[1:]
    ]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ({"rt": [*TIMES, 1, 2], "word": WORDS}, "line 3 has 5 times for 3 words"),
        ({"rt": "[320,34", "word": WORDS}, "line 3 has a list that is not whole"),
    ],
)
def test_lists_that_do_not_fit_are_refused(write, sentence, message):
    with pytest.raises(ReadlabError, match=message):
        load(write("data.csv", as_csv(session([sentence]))))


def test_a_table_of_ones_own_with_a_trial_type_is_no_log(write):
    text = "subject,trial_type,trial_index,item,rt,age\nann,filler,1,1,300,20\n"
    assert load(write("own.csv", text))[0][["reader", "age"]].to_numpy().tolist() == [["ann", 20]]


def loops(participant, start=0.3):
    """A loop over words within one over items, and a keyboard for each routine."""
    rows = [{"intro.rt": 5.5, "textbox.text": "Secret"}, {"word": "Try.", "try.rt": 0.9}]
    for item, right in ((1, 1), (2, 0)):
        rows += [
            {"item": item, "word": word, "key.rt": f"[{start + n / 10:.3f}]", "words.thisN": n}
            for n, word in enumerate(WORDS)
        ]
        rows += [{"item": item, "answer.rt": 1.5, "answer.corr": right}]
    return as_csv([row | {"participant": participant, "age": 33, "frameRate": 60} for row in rows])


def test_psychopy_with_nested_loops_and_sessions_that_ended_early(write, tmp_path):
    write("a_Secret.csv", loops("Secret Name"))
    write("b.csv", loops("002", 0.4))
    write("c.csv", "participant,frameRate\nSecret,60\n")
    write("d.csv", "\ufeff\n")
    table, counts = load(str(tmp_path / "*.csv"))
    assert table["rt"].tolist() == [300, 400, 500] * 2 + [400, 500, 600] * 2
    assert table["accuracy"].tolist() == [1, 1, 1, 0, 0, 0] * 2
    assert table["reader"].iloc[-1] == "002"
    assert "Secret" not in table.to_csv()
    assert "age" not in table
    assert counts["excluded"].tolist() == [0, 9]


@pytest.mark.parametrize("keys", [{}, {"unit": "s", "columns": {"rt": "key_resp.rt"}}])
def test_psychopys_seconds_are_converted_once(write, keys):
    text = (
        "\ufeffitem,word,pos,key_resp.keys,key_resp.rt,participant,frameRate,\n,,,,,p1,60.01,\n"
        "1,Goats,1,space,0.312,p1,60.01,\n1,never,2,space,0.345,p1,60.01,\n"
        "1,fly.,3,space,0.4,p1,60.01,\n"
    )
    assert load(write("p1.csv", text), **keys)[0]["rt"].tolist() == [312, 345, 400]


def test_psychopy_with_a_routine_for_each_region(write):
    path = write(
        "p1.csv",
        "item,noun.rt,verb.rt,q.rt,q.corr,participant,frameRate\n,,,,,p1,60\n1,0.3,0.45,2,0,p1,60\n",
    )
    with pytest.raises(ReadlabError, match=r"rt may be noun\.rt or verb\.rt"):
        load(path)
    table, _ = load(
        path, write("s.csv", "item,text\n1,The goats|sleep.\n"), regions=["noun.rt", "verb.rt"]
    )
    assert table[["word", "region", "rt", "accuracy"]].to_numpy().tolist() == [
        ["The goats", "noun", 300, 0],
        ["sleep.", "verb", 450, 0],
    ]
