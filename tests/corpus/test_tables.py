import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readlab.corpus.inputs import read_words
from readlab.corpus.tables import read_table
from readlab.corpus.words import as_words, sentence_rows
from readlab.errors import ReadlabError
from readlab.io.tables import csv_text, read_own_csv, write_table

CLEAN = "sentence_id,word_index,word,rt\n1,1,niño,250.5\n1,2,NA,\n2,1,007,300\n"
EXPECTED = pd.DataFrame(
    {
        "sentence_id": [1, 1, 2],
        "word_index": [1, 2, 1],
        "word": ["niño", "NA", "007"],
        "rt": [250.5, None, 300],
    }
)
AS_SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "UTF-32": CLEAN.encode("utf-32"),
    "bars": CLEAN.replace(",", "|").encode(),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "a title": f"My study, spring\n\n{CLEAN}".encode(),
    "a padded title and empty rows": f"My study,,,\n,,,\n{CLEAN},,,\n\n".encode(),
    "header in capitals": CLEAN.replace("word,", " WORD ,").encode(),
    "R's write.csv": '"","sentence_id","word_index","word","rt"\n"1",1,1,"niño",250.5\n'
    '"2",1,2,"NA",NA\n"3",2,1,"007",300\n'.encode(),
    "R's write.table, with spaces": '"sentence_id" "word_index" "word" "rt"\n"1" 1 1 "niño" 250.5\n'
    '"2" 1 2 "NA" NA\n"3" 2 1 "007" 300\n'.encode(),
    "R's write.table": "sentence_id\tword_index\tword\trt\n1\t1\t1\tniño\t250.5\n"
    "2\t1\t2\tNA\tNA\n3\t2\t1\t007\t300\n".encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved, content):
    pd.testing.assert_frame_equal(read_words(saved(content)), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,a\n1,2\n", "two columns are named 'a'"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells, and the header has 3"),
        ('id,word\n1,"Yes\n2,sir"\n3,no\n', "line 2 has a quotation mark"),
        ('id,note\n1,a\n2,"b\n3,c\n', "line 3 has a quotation mark that is never closed"),
        ('id,count\n1,"1,234"\n2,17\n', "1,234 may be a decimal or a number of thousands"),
        ("word;n\nПривет мир как дела;1\n".encode("cp1251"), "line 2 reads .*encoding: cp"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(ReadlabError, match=message):
        read_table(saved(content))


@pytest.mark.parametrize(
    "column", ["1,410.5\n20", "1.410,5\n20", "1\u00a0410,5\n20", "1410,5\n２０", "1.4105E3\n20"]
)
def test_numbers_are_read_however_they_are_spelled(saved, column):
    rows = "".join(f"a\t{cell}\n" for cell in column.split("\n"))
    assert read_table(saved(f"word\trt\n{rows}"))["rt"].tolist() == [1410.5, 20]


def test_bare_quotation_marks_between_tabs_belong_to_the_words(saved):
    table = read_table(saved('id\tword\n1\t"Yes\n2\tsir"\n3\t"no"\n', "table.tsv"))
    assert table["word"].tolist() == ['"Yes', 'sir"', '"no"']


def test_a_quoted_word_among_bare_ones_keeps_its_marks(saved):
    table = read_table(saved('id\tword\n1\tsay\n2\t"no"\n3\tnow\n', "table.tsv"))
    assert table["word"].tolist() == ["say", '"no"', "now"]


def test_r_escapes_a_quotation_mark_with_a_backslash(saved):
    table = read_table(saved('"word"\t"n"\n"\\"Yes"\t1\n"a\\b"\t2\n'))
    assert table["word"].tolist() == ['"Yes', "a\\b"]


def test_a_line_is_counted_even_within_a_cell(saved):
    content = 'sentence_id,word_index,word,note\n1,1,a,"two\nlines"\n \n1,1,b,\n'
    with pytest.raises(ReadlabError, match="line 5 repeats"):
        read_words(saved(content))


def test_labels_keep_their_spelling_and_only_na_is_missing(saved):
    table = read_table(
        saved("sentence_id,reader,cue,lemma,ok\n1.1,007,null,NA,TRUE\n1.10,07,NA,be,FALSE\n")
    )
    assert table.fillna("missing").to_dict("list") == {
        "sentence_id": ["1.1", "1.10"],
        "reader": ["007", "07"],
        "cue": ["null", "missing"],
        "lemma": ["NA", "be"],
        "ok": [True, False],
    }


WORDS = st.sampled_from(["NA", "null", "nan", "TRUE", "007", ".", "1.0", "=SUM(A1)"]) | st.text(
    "ab,;|\"'\\£€½éकि😀", min_size=1, max_size=5
)


@settings(max_examples=60)
@given(st.lists(WORDS, min_size=1, max_size=8), st.sampled_from([".csv", ".tsv", ".parquet"]))
def test_any_word_survives_being_written_and_read(tmp_path_factory, words, suffix):
    path = tmp_path_factory.mktemp("round") / f"words{suffix}"
    table = as_words([" ".join(words)])
    write_table(table, path)
    pd.testing.assert_frame_equal(read_words(path), table)


def test_a_failed_write_leaves_the_old_file(saved):
    path = saved("old", "table.parquet")
    with pytest.raises(Exception, match="convert"):
        write_table(pd.DataFrame({"a": [1, object()]}), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_items_that_would_be_equal_as_numbers_stay_apart(saved):
    table = read_table(saved("item,x\n1.1,2.50\n1.10,2.5\n"))
    assert table.to_dict("list") == {"item": ["1.1", "1.10"], "x": [2.5, 2.5]}


@pytest.mark.parametrize("name", ["Item", "text_id", "subject", "reader"])
@pytest.mark.parametrize("ids", [["1.2", "1.20"], ["1.9", "1.10"]])
def test_decimals_that_identify_something_keep_their_spelling(saved, name, ids):
    table = read_table(saved(f"{name},grid,trial\n" + "".join(f"{n},{n},{n}\n" for n in ids)))
    numbers = list(map(float, ids))
    assert table.to_dict("list") == {name: ids, "grid": numbers, "trial": numbers}


def test_a_table_saved_as_txt_is_not_taken_for_prose(saved):
    words = read_words(saved("Sentence ID\tWord Index\tWord\n1\t1\tThe\n", "words.txt"))
    assert words["word"].tolist() == ["The"]


def test_text_has_a_sentence_a_line(saved):
    words = read_words(saved("The  cat\r\n\r\nIt ran.\r\n", "text.txt"))
    assert words.to_numpy().tolist() == [[1, 1, "The"], [1, 2, "cat"], [2, 1, "It"], [2, 2, "ran."]]


def test_sentences_are_put_in_word_order_wherever_their_rows_lie():
    words = pd.DataFrame({"sentence_id": list("babab"), "word_index": [10, 1, 2, 0, 3]})
    assert [rows.tolist() for rows in sentence_rows(words)] == [[2, 4, 0], [3, 1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"word_index": [1, 1, 1]}, r"Row 2 .* repeats"),
        ({"word": ["a", None, "b"]}, r"Row 2 .* empty word"),
        ({"sentence_id": [1, 1, None]}, r"Row 3 .* no sentence_id"),
    ],
)
def test_a_faulty_word_table_is_refused_with_its_row(change, message):
    with pytest.raises(ReadlabError, match=message):
        as_words(EXPECTED.assign(**change))


CELLS = st.text("=+-@' a1", min_size=1, max_size=4).map(str.strip).filter(bool)


@settings(max_examples=60)
@given(st.lists(CELLS, min_size=1, max_size=6), st.sampled_from(["str", "category"]))
def test_no_cell_runs_as_a_formula_and_each_reads_back(tmp_path_factory, cells, kind):
    path = tmp_path_factory.mktemp("formulas") / "table.csv"
    table = pd.DataFrame({"word": cells, "=x": -1.5}).astype({"word": kind})
    write_table(table, path)
    assert path.read_text() == csv_text(table)
    for cell in path.read_text().replace(",", "\n").splitlines():
        assert cell[0] not in "=+-@" or re.fullmatch(r"[-+=@]+|[-+][\d.]+", cell)
    for found in (read_table(path), read_own_csv(path, text=["word"])):
        assert found.to_dict("list") == table.to_dict("list")


def test_a_columns_type_does_not_hang_on_a_part_of_its_name(saved):
    table = read_table(saved("information,password,x,validID\nNA,NA,NA,1.5\nlow,low,low,2.5\n"))
    assert table.isna().sum().tolist() == [1, 1, 1, 0]
    assert table["validID"].sum() == 4


def test_the_delimiter_and_the_decimal_mark_can_be_named(saved):
    path = saved("word:rt\na,b:1,234\nc,d:17\n")
    assert read_table(path, delimiter=":", decimal=",")["rt"].tolist() == [1.234, 17]
    assert read_table(path, delimiter=":", decimal=".")["rt"].tolist() == [1234, 17]


@pytest.mark.parametrize(("word", "encoding"), [("Żółta", "cp1250"), ("niño", "cp1252")])
def test_no_code_page_is_guessed(saved, word, encoding):
    path = saved(f"He ran.\r\nThe {word} sat.\r\n".encode(encoding), "text.txt")
    with pytest.raises(ReadlabError, match=r"not Unicode text: line 2 reads 'The .* sat\.'"):
        read_words(path)
    assert word in read_words(path, encoding=encoding)["word"].tolist()
