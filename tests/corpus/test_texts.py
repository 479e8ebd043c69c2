"""The text as the reader saw it: its spaces, its sentences, their order, and what it lacks."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import readlab
from readlab.corpus.display import spaces_after
from readlab.corpus.texts import context_rows
from readlab.corpus.words import KEY, as_words
from readlab.errors import ReadlabError


def shown(words):
    pairs = zip(words["word"], spaces_after(words), strict=True)
    return "".join(word + " " * int(space) for word, space in pairs)


def sentences(words):
    return [" ".join(own) for _, own in words.groupby("sentence_id", sort=False)["word"]]


def table(*texts):
    """A word table that says nothing of its spacing."""
    return as_words(texts)[[*KEY, "word"]]


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("太郎が CDを 買った。", "太郎がCDを買った。"),
        ("他 说 “你好” 就 走了。", "他说“你好”就走了。"),
        ("A well- known pre- and post- war goat", "A well-known pre- and post-war goat "),
        ("from 1941- april", "from 1941- april "),
        ("Il voit l' eau qu’ il boit", "Il voit l'eau qu’il boit "),
        ("the dogs' bowls", "the dogs' bowls "),
    ],
)
def test_rows_are_joined_as_print_has_them(rows, text):
    assert shown(table(*rows.split("|"))) == text


def test_a_word_table_can_state_its_spacing_in_any_order_of_rows():
    words = table("goat s sleep !").assign(space_after=[False, None, True, None])
    assert shown(words) == "goats sleep ! "
    assert spaces_after(words[::-1]).tolist() == spaces_after(words)[::-1].tolist()
    with pytest.raises(ReadlabError, match="neither true nor false"):
        spaces_after(words.assign(space_after="often"))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("Il dort !", "Il dort ! "),
        ("item,text\n1,Ein- oder Aus- gang", "Ein- oder Aus- gang "),
        ("他 来 了 。", "他来了。"),
        ("The goat|slept|.", "The goat slept. "),
        ("The goat | slept | .", "The goat slept. "),
        ("The | goat|s | slept.", "The goats slept. "),
        ("# pets 1 a\nThe goat|s slept !", "The goats slept ! "),
    ],
)
def test_the_spacing_that_stimuli_show_is_kept(write, content, text):
    assert shown(readlab.read_words(write("stimuli.txt", content))) == text


@given(st.lists(st.text("ab,.!(\"'-", min_size=1, max_size=3), min_size=1, max_size=8))
def test_text_that_is_split_at_spaces_joins_up_to_itself(rows):
    assert shown(as_words([" ".join(rows)])) == " ".join(rows) + " "


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The dog barked at Dr. Lee. / The man ran away. / So did I. / It slept.", None),
        ("J. K. Lee agrees (Lee, 2000). / It cost 3.5 dollars. / 'Go. / Now!' / He left.", None),
        ('"Why not?" Ann asked.', None),
        ("डॉ. राम आया। / वह गया । / ठीक है?", None),
        ("Er kam am 3. Mai an. / Gut.", "de"),
        ("M. Dupont dit « oui . » / Elle part.", "fr"),
        ("他 说 ： “ 好 。 ” / 他 走 了 。", None),
        ("the dog ran. / it hid.", None),
    ],
)
def test_a_passage_is_split_into_sentences(write, text, language):
    path = write("passage.txt", text.replace(" / ", " "))
    words = readlab.read_words(path, language=language)
    assert sentences(words) == text.split(" / ")
    assert shown(words) == shown(readlab.read_words(path, split_sentences=False))
    assert len(context_rows(words)) == 1


def test_sentences_that_the_user_marked_are_split_only_on_request(write):
    path = write("stimuli.csv", "sentence_id,text\n7,He ran. She sat.\n")
    assert sentences(readlab.read_words(path)) == ["He ran. She sat."]
    words = readlab.read_words(path, split_sentences=True)
    assert words[[*KEY, "text_id", "text_position"]].to_numpy().tolist()[-1] == ["7-s2", 2, 7, 4]


@pytest.mark.parametrize("stimuli", [None, "item,text\n1,He ran. She did not.\n2,Go.\n"])
def test_readings_whose_positions_run_through_a_passage_join_it(write, stimuli):
    rows = ["1,1,He", "1,2,ran.", "1,3,She", "1,4,did", "1,5,not.", "2,1,Go."]
    lines = [f"a,{row},{300 + n},{row[0] == '1':d}\n" for n, row in enumerate(rows)]
    path = write("r.csv", "reader,item,word_index,word,rt,accuracy\n" + "".join(lines))
    stimuli = stimuli and write("s.csv", stimuli)
    joined = readlab.load_study(path, stimuli)[0].joined()
    assert joined["rt"].tolist() == list(range(300, 306))
    assert sentences(joined) == ["He ran.", "She did not.", "Go."]
    assert joined["word_index"].tolist() == [1, 2, 1, 2, 3, 1]
    # The passage's question counts once, so the reader has one of two right.
    with pytest.raises(ReadlabError, match="No readings are left"):
        readlab.load_study(path, stimuli, exclude={"readers": "accuracy == 0.5"})


@pytest.mark.parametrize("columns", [{}, {"text_id": "item", "word_index": "zone"}])
def test_one_story_does_not_run_into_the_next(write, columns):
    story = ["The", "otter", "ran.", "It", "hid."]
    rows = [f"{w}\t{n}\t{item}\n" for item in (1, 2) for n, w in enumerate(story, start=1)]
    words = readlab.read_words(
        write("w.tsv", "word\tzone\titem\n" + "".join(rows)), columns=columns
    )
    assert [words["word"][rows].tolist() for rows in context_rows(words)] == [story, story]
    assert words["sentence_id"].nunique() == 4


@pytest.mark.parametrize("ids", [[8, 9, 10], ["s8", "s9", "s10"], ["A-8", "A-9", "A-10"]])
def test_a_text_is_read_in_the_order_of_its_ids_and_must_be_whole(ids):
    words = table("a b", "c d", "e f").assign(sentence_id=pd.Series(ids).repeat(2).array, text_id=1)
    shuffled = words.iloc[[5, 0, 3, 4, 2, 1]]
    assert "".join(shuffled["word"].iloc[context_rows(shuffled)[0]]) == "abcdef"
    lacking = words.drop(index=[2, 3])
    with pytest.raises(ReadlabError, match=r"sentence .*10, word 1.* its text lacks"):
        context_rows(lacking, "text")
    lagged = readlab.spillover(lacking, "word", context="text")["word_prev1"]
    assert lagged.fillna("-").tolist() == ["-", "a", "-", "e"]


def test_positions_that_run_on_give_the_order_and_show_a_missing_sentence():
    words = table("a b", "c d", "e f").assign(sentence_id=list("zzxxyy"), word_index=range(1, 7))
    assert context_rows(as_words(words[::-1]), "text")[0].tolist() == [5, 4, 3, 2, 1, 0]
    with pytest.raises(ReadlabError, match="its text lacks"):
        context_rows(as_words(words.drop(index=[2, 3])), "text")


def test_shuffled_rows_with_no_order_in_their_ids_are_refused():
    words = table("a b", "c d").assign(sentence_id=["end", "end", "start", "start"])
    with pytest.raises(ReadlabError, match="order is unknown"):
        context_rows(words.iloc[[0, 2, 1, 3]], "text")


@pytest.mark.parametrize(("row", "word"), [(2, "'keys.'.* word 3,"), (4, "'hide.'.* word 1,")])
def test_a_sentence_that_lacks_a_word_is_refused_but_has_its_controls(row, word):
    whole = table("Owls lose their keys.", "They hide.")
    with pytest.raises(ReadlabError, match=word):
        as_words(whole.drop(index=row))
    found = readlab.controls(whole.drop(index=row), counts_from=whole)
    assert found["word_position"].tolist() == found["word_index"].tolist()
    assert found.index[found["bigram_frequency"].isna()].tolist() == [row + 1]
