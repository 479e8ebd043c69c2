import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readlab.corpus.conditions import condition_columns, derive, meets
from readlab.errors import ReadlabError

TABLE = pd.DataFrame(
    {
        "RT": [0, 200, np.nan, 400],
        "limit": [100, 100, 100, 500],
        "total time": [1, 2, 3, 4],
        "word-len": [4, 5, 6, 1],
        "cond": ["a", "b", "a", None],
        "answer": ["a", "a", "b", "b"],
        "word": ["dogs", "dogs'", "limit", "&"],
        "sentence_id": ["hnd1-67", "hnd1-6", "12-b", "01"],
        "skipped": [True, False, False, False],
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("rt > 0", [1, 3]),
        ("rt != 200", [0, 3]),
        ("rt>-1e3", [0, 1, 3]),
        ("cond == a", [0, 2]),
        ("cond != 'a'", [1]),
        ("sentence_id == hnd1-67", [0]),
        ("sentence_id == 12-b", [2]),
        ("sentence_id == 1", [3]),
        ("word == dogs'", [1]),
        ("word == &", [3]),
        ("word == limit", [2]),
        ("total time >= 3", [2, 3]),
        ("word-len < 5", [0, 3]),
        ("skipped == true", [0]),
        ("skipped", [0]),
        ("!skipped & rt > 0", [1, 3]),
        ("rt > limit", [1]),
        ("rt > 2 * 150", [3]),
        ("log(rt) > log(300)", [3]),
        ("cond == answer", [0]),
        ('rt > 0 & cond %in% c("a", "b")', [1]),
        ("cond == 'a' | cond == 'b'", [0, 1, 2]),
        ("cond == b | skipped == true", [0, 1]),
        ("cond==b|skipped", [0, 1]),
        ("cond %in% c(a, b) & `total time` > 1", [1, 2]),
        ("is.na(rt)", [2]),
    ],
)
def test_both_ways_of_writing_a_condition_choose_the_right_rows(condition, rows):
    assert TABLE.index[meets(TABLE, condition)].tolist() == rows
    read = condition_columns([condition], TABLE.columns)
    needed = TABLE[[name for name in TABLE if name.lower() in map(str.lower, read)]]
    assert TABLE.index[meets(needed, condition)].tolist() == rows


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6))
def test_any_word_can_be_chosen_in_quotation_marks(word):
    table = pd.DataFrame({"word": ["another word", word]})
    assert meets(table, f'word == "{word}"').tolist() == [False, True]
    assert condition_columns([f'word == "{word}"'])[0] == "word"


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("cond == c", "There is no cond 'c'"),
        ("cond == c & rt > 0", "called 'c'"),
        ("rt > fast", "holds numbers"),
        ("rt > 0 and rt < 9", "holds numbers"),
        ("cond > 1", "must hold numbers"),
        ("0 < rt < 300", "cannot be chained"),
        ("rt + 1", "not a condition"),
        ("1 > 0", "one value for each row"),
    ],
)
def test_a_mistake_is_named(condition, message):
    with pytest.raises(ReadlabError, match=message):
        meets(TABLE, condition)


def test_a_word_that_could_be_a_value_or_a_column_is_refused():
    table = pd.DataFrame({"given": ["right", "left"], "right": ["left", "left"]})
    with pytest.raises(ReadlabError, match="both a value of given and a column"):
        meets(table, "given == right")
    assert meets(table, "given == 'right'").tolist() == [True, False]
    assert meets(table, "given == `right`").tolist() == [False, True]


def test_a_derived_column_is_missing_where_its_input_is():
    table = TABLE.set_axis([9, 9, 3, 1])
    assert derive(table, "rt == 0").tolist() == [True, False, pd.NA, False]
    assert derive(table, "rt - limit").dropna().to_dict() == {9: 100, 1: -100}
    assert derive(table, "ifelse(rt > 0, 'read', 'skip')").tolist()[:2] == ["skip", "read"]


def test_columns_are_known_without_a_table():
    conditions = ["region == V", "id == hnd1-67", "rt > limit & a %in% c(b)", "word-len > 2"]
    assert condition_columns(conditions) == ["region", "id", "rt", "limit", "a", "word-len"]
