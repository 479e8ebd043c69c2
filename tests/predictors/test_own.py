"""A user's own function or class as a predictor."""

import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.predictors.base import Column, Predictor
from readlab.predictors.function import make_predictor

WORDS = as_words(["The owl hid", "A key"]).assign(length=[3, 3, 3, 1, 3])
VOWELS = 'words.word.str.count("[aeiou]")'


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Make a predictor from the source of src/letters.py and its settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("src").mkdir()

    def make(source, target="letters.add", **settings):
        Path("src/letters.py").write_text(source)
        return make_predictor({"_target_": target, **settings}, "predictor.mine")

    yield make
    sys.modules.pop("letters", None)


def returning(expression):
    return f"def add(words):\n    return {expression}\n"


@pytest.mark.parametrize(
    "expression",
    [
        f"words.assign(n={VOWELS})",
        f"words.assign(n={VOWELS}).sort_values('word').reset_index(drop=True)",
        f"words.assign(n={VOWELS})[['word_index', 'sentence_id', 'n']].iloc[::-1]",
    ],
)
def test_each_word_gets_its_own_value_in_whatever_order_they_come_back(own, expression):
    predictions = own(returning(expression)).predictions(WORDS)
    assert list(predictions.columns) == ["n"]
    assert predictions.table["n"].tolist() == [1, 1, 1, 0, 1]
    assert not Path("src/__pycache__").exists()


@given(st.permutations(range(len(WORDS))))
def test_no_order_of_rows_moves_a_value_to_another_word(order):
    class Shuffling(Predictor):
        def columns(self):
            return {"copy": Column()}

        def predict(self, words):
            return words.assign(copy=words["word"]).iloc[order].reset_index(drop=True)

    assert Shuffling().predictions(WORDS).table["copy"].equals(WORDS["word"].rename("copy"))


def test_a_column_that_it_changes_in_place_is_its_own_and_the_words_stay(own):
    source = "def add(words):\n    words['length'] *= 2\n    return words\n"
    assert own(source).predictions(WORDS).table["length"].tolist() == [6, 6, 6, 2, 6]
    assert WORDS["length"].tolist() == [3, 3, 3, 1, 3]


def test_bins_keep_their_order_and_numbers_with_gaps_stay_numbers(own, tmp_path):
    columns = "bin=pd.cut(words.length, [0, 2, 10]), n=pd.Series([1, pd.NA, 2.5, None, 3])"
    table = (
        own("import pandas as pd\n" + returning(f"words.assign({columns})"))
        .predictions(WORDS)
        .table
    )
    table.to_parquet(tmp_path / "stored.parquet")
    assert table["bin"].cat.categories.tolist() == ["(0, 2]", "(2, 10]"]
    assert (table["n"].dtype, table["n"].sum(), table["n"].count()) == (float, 6.5, 3)


def test_other_keys_are_arguments_and_declared_columns_are_the_only_ones(own):
    source = "def add(words, by):\n    return words.assign(n=words.length * by, scratch=0)\n"
    columns = {"n": {"label": "scaled length", "unit": "mm", "looks_ahead": True}}
    predictions = own(source, by=10, columns=columns).predictions(WORDS)
    assert predictions.columns == {"n": Column(label="scaled length", unit="mm", looks_ahead=True)}
    assert predictions.table.columns.tolist() == ["sentence_id", "word_index", "n"]
    assert predictions.table["n"].sum() == 130


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("None", "returned NoneType"),
        (VOWELS, "returned Series"),
        ("words", "added no column"),
        ("words.assign(n=1).iloc[1:]", "each of the 5 words once"),
        ("words.assign(n=1).iloc[[0, 0, 2, 3, 4]]", "each of the 5 words once"),
        ("words.assign(n=1, word_index=words.word_index - 1)", "each of the 5 words once"),
        ("words[['word']].assign(n=1)", "own sentence_id"),
        ("words.assign(n=[1, 2, 'none', 4, 5])", "only numbers, only truth values or only text"),
        ("words.assign(k=1)", "a name that readlab uses"),
    ],
)
def test_a_result_that_is_not_a_value_for_each_word_is_refused(own, expression, message):
    with pytest.raises(ReadlabError, match=message):
        own(returning(expression)).predictions(WORDS)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "leters.add"}, "needs a file src/leters.py"),
        ({"target": "letters.ad"}, "Did you mean 'add'"),
        ({"target": "add"}, "must name a module and a function"),
        ({"target": "src/letters.py"}, "must name a module and a function"),
        ({"scale": 2}, "unexpected keyword argument 'scale'"),
        ({"columns": {"n": {"lable": "x"}}}, "Did you mean 'label'"),
    ],
)
def test_faulty_settings_are_refused_by_name(own, settings, message):
    with pytest.raises(ReadlabError, match=message):
        own(returning("words"), **settings)


def test_a_file_that_is_named_like_a_library_is_refused_and_does_not_replace_it(own):
    Path("src/random.py").write_text(returning("words"))
    with pytest.raises(ReadlabError, match="another module called random"):
        own("", target="random.add")
