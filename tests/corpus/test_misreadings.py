"""Files that invite a silent misreading: each is read as it was meant, or refused."""

import pandas as pd
import pytest

import readlab
from readlab.errors import ReadlabError
from readlab.predictors.controls import refuse_other_language


def readings(sentences, **columns):
    rows = [
        {"reader": "a", "item": item, "word_index": index, "word": word, "rt": 300}
        for item, text in sentences.items()
        for index, word in enumerate(text.split(), start=1)
    ]
    return pd.DataFrame(rows).assign(**columns)


def stimuli(sentences):
    return pd.DataFrame({"item": list(sentences), "text": list(sentences.values())})


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", 'Sentence\nSo, no, sir.\n"Go; now."\n', ["So,", "no,", "sir.", "Go;", "now."]),
        ("a.csv", "Study 1, May\nitem,condition,text\n1,a,Go.\n2,a,Run.\n", ["Go.", "Run."]),
        ("a.tsv", 'item\tword\n1\tSo,\n1\t"no,"\n1\the\n1\tsaid\n', ["So,", '"no,"', "he", "said"]),
        ("a.tsv", 'item\tword\n1\tSo\n1\t"no,"\n1\the\n1\tsaid\n', ["So", "no,", "he", "said"]),
        ("a.txt", "The man|sat.\nA dog | ran.\n", ["The man", "sat.", "A dog", "ran."]),
        ("a.txt", "a|b c\nd e\nf\n", ["a|b", "c", "d", "e", "f"]),
        ("a.csv", "item,text\n1,राम गया|\n", ["राम", "गया|"]),
        ("a.csv", "item,text\n1,The_man sat ___\n", ["The man", "sat", "___"]),
    ],
)
def test_stimuli_are_read_as_they_were_meant(write, name, text, words):
    assert readlab.read_words(write(name, text))["word"].tolist() == words


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "item,text\n1,Well, he ran.\n2,Yes, she sat.\n", "line 2 has 3 cells"),
        ("a.csv", "item,text\n1,Go.\n2,So, no, sir.\n3,Run.\n", "line 3 has 4 cells"),
        ("a.csv", "item,text,,\n1,Go.,,\n2,Run.,check,this\n", "line 3 has a value in column 3"),
        ("a.csv", 'item,text\n1,"So, go."\n2,"Stop," he said.\n', "line 3 .* begins with a quot"),
        ("a.csv", 'item;text\n1;"Stop" he said.\n', "line 2 .* begins with a quot"),
        ("a.txt", "1. He ran.\n2. She sat.\n", "line 1 has a number or columns"),
        ("a.txt", "item\tstimulus\n1\tHe ran.\n", "line 1 has a number or columns"),
        ("a.txt", "item,stimulus\n1,He ran.\n", "line 1 has a number or columns"),
    ],
)
def test_stimuli_that_would_gain_or_lose_text_are_refused(write, name, text, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.read_words(write(name, text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_a_code_page_holds_for_treebanks_and_not_for_unicode(write, encoding):
    text = "1\tПривет\t_\tX\tX\t_\t0\troot\t_\t_\n"
    for path in (write("a.conllu", text, encoding), write("a.txt", "Привет\n", encoding)):
        assert readlab.read_words(path, encoding="cp1251")["word"].tolist() == ["Привет"]


def test_none_is_a_condition_even_among_numbers(write):
    words = readlab.read_words(write("a.csv", "item,condition,text\n1,None,Go.\n1,50,Run.\n"))
    assert words["condition"].tolist() == ["None", "50"]


@pytest.mark.parametrize(("name", "words"), [("01", []), ("01", ["word"]), ("first", [])])
def test_a_stimulus_under_another_name_is_not_left_out_as_practice(name, words):
    table = readings({1: "He ran.", 2: "She sat."}).drop(columns=words)
    with pytest.raises(ReadlabError, match=f"row 1 has the item 1, .* seems to be their {name}"):
        readlab.load_study(
            table, stimuli({name: "He ran.", "2": "She sat."}), exclude={"other_sentences": True}
        )


def test_practice_is_left_out_even_if_a_stimulus_was_not_read():
    table = readings({None: "Try this.", 9: "And this.", 2: "She sat."})
    sentences = stimuli({1: "He ran.", 2: "She sat."})
    corpus, _ = readlab.load_study(table, sentences, exclude={"other_sentences": True})
    assert corpus.joined()["word"].tolist() == ["She", "sat."]


@pytest.mark.parametrize("skips", [[], [0]])
def test_one_sentence_of_the_right_length_confirms_no_positions(skips):
    table = readings(dict.fromkeys([1, 2, 3], "x x x")).drop(columns="word", index=skips)
    with pytest.raises(ReadlabError, match="row 1 has a sentence whose last word has no reading"):
        readlab.load_study(table, stimuli({1: "a b c d", 2: "a b c d e", 3: "a b c"}))


def test_a_last_word_may_lack_readings_only_where_other_words_do():
    table = readings(dict.fromkeys([1, 2, 3], "x x x")).drop(columns="word")
    sentences = stimuli({1: "a b c", 2: "a - b c", 3: "a b c"})
    with pytest.raises(ReadlabError, match="row 2 has a sentence whose last word has no reading"):
        readlab.load_study(table, sentences)
    assert len(readlab.load_study(table.drop(index=1), sentences)[0].readings) == 8


def test_a_filler_is_not_taken_for_a_rereading_of_the_item_with_its_number():
    trials = [readings({1: "x x"}, trial=n, experiment=e) for n, e in enumerate(["rc", "filler"])]
    with pytest.raises(ReadlabError, match=r"row 3 .* but another experiment"):
        readlab.load_study(pd.concat(trials).drop(columns="word"), stimuli({1: "He ran."}))


def test_words_from_readings_have_spaces_and_their_texts_order():
    table = readings({1: "The_man sat.", 10: "End.", 2: "Then_"})
    words = readlab.load_study(table.rename(columns={"item": "sentence_id"}))[0].words
    assert words["word"].tolist() == ["The man", "sat.", "Then", "End."]


def test_a_code_for_no_question_is_not_averaged_as_accuracy():
    table = readings({1: "Go.", 2: "Run."}, accuracy=[1, -1])
    with pytest.raises(ReadlabError, match="accuracy of -1"):
        readlab.load_study(table, exclude={"readers": "accuracy < 0.8"})


def test_a_dataframe_with_a_column_twice_is_refused():
    with pytest.raises(ReadlabError, match="named 'reader'"):
        readlab.load_study(pd.concat([readings({1: "Go."})] * 2, axis="columns"))


@pytest.mark.parametrize(
    ("reference", "message"),
    [("my texts/all.txt", "names a file"), (["a b", None], "Sentence 2"), ([["a"]], "one string")],
)
def test_what_is_no_sentence_is_not_counted_as_one(reference, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.controls(["He ran."], counts_from=reference)


def test_a_target_words_length_does_not_stand_for_every_words(write):
    words = readlab.read_words(write("a.csv", "text,word_length\nHe ran.,3\nShe fell.,4\n"))
    with pytest.raises(ReadlabError, match="target_word_length"):
        readlab.controls(words)


def test_frequencies_of_another_language_are_refused():
    text = "Der Lehrer, den die Schüler gestern gesehen haben, ging schnell nach Hause. " * 2
    refuse_other_language(pd.Series(text.split()), "de")
    refuse_other_language(pd.Series(["blick", "the", "wugs", "gorped"] * 9), "en")
    with pytest.raises(ReadlabError, match="look like de"):
        refuse_other_language(pd.Series(text.split()), "en")


def test_a_language_that_needs_more_packages_says_which(monkeypatch):
    def missing(*_):
        raise ModuleNotFoundError("jieba")

    monkeypatch.setattr("wordfreq.zipf_frequency", missing)
    with pytest.raises(ReadlabError, match=r"wordfreq\[cjk\]"):
        readlab.controls(["猫"], language="zh")


def test_positions_that_run_through_a_text_give_its_sentences_their_order():
    words = pd.DataFrame({"sentence_id": [10, 10, 9, 9], "word_index": [3, 4, 1, 2]})
    words = words.assign(word=list("cdab"), text_id=1)
    table = pd.DataFrame({"word_index": [1, 2, 3, 4], "rt": [100, 200, 300, 400]})
    joined = readlab.load_study(table.assign(reader="a", text_id=1), words)[0].joined()
    assert joined.sort_values("rt")["word"].tolist() == list("abcd")
