"""Workbooks, R data, other code pages and the limit on size."""

import datetime
import zipfile

import pandas as pd
import pytest
import rdata
from xlsxwriter import Workbook

from readlab.corpus.inputs import read_words
from readlab.corpus.tables import read_table
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.io.tables import write_table


@pytest.fixture
def workbook(tmp_path):
    """Save sheets of rows below a title, with each value's type, as Excel would."""

    def save(merge=None, **sheets):
        with Workbook(tmp_path / "book.xlsx", {"default_date_format": "d-mmm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                sheet.write("B2", "My study")
                if merge:
                    sheet.merge_range(merge, "")
                for number, row in enumerate(rows, start=3):
                    sheet.write_row(number, 1, row)
        return tmp_path / "book.xlsx"

    return save


def test_words_that_excel_stored_as_numbers_or_truth_values_are_words(workbook):
    table = read_table(workbook(one=[["word", "rt"], [1984, 1.5], [True, "."], [], ["007", 3]]))
    assert table["word"].tolist() == ["1984", "TRUE", "007"]
    assert table["rt"].fillna(0).tolist() == [1.5, 0, 3]


@pytest.mark.parametrize("cell", [datetime.date(2020, 3, 4), 0.5])
def test_a_word_whose_spelling_excel_lost_is_refused(workbook, cell):
    with pytest.raises(ReadlabError, match="row 6 has a word that the spreadsheet has turned"):
        read_table(workbook(one=[["id", "word"], [1, "a"], [2, cell]]))


def test_one_of_several_sheets_must_be_chosen(workbook):
    assert len(read_table(workbook(notes=[["Read me"]], times=[["a", "b"], [1, 2]]))) == 1
    path = workbook(notes=[["who", "when"]], times=[["a", "b"], [1, 2]])
    assert read_table(path, sheet="times").to_numpy().tolist() == [[1, 2]]
    with pytest.raises(ReadlabError, match="sheets notes, times"):
        read_table(path)
    with pytest.raises(ReadlabError, match="Did you mean 'times'"):
        read_table(path, sheet="time")


def test_a_merged_item_number_holds_for_each_of_its_rows(workbook):
    rows = [["Item", "Condition", "Sentence"], [1, "a", "Go."], [None, "b", "Run."], [2, "a", "Hm"]]
    assert read_words(workbook("B5:B6", one=rows))["sentence_id"].tolist() == ["1-a", "1-b", "2-a"]


def test_text_stays_text_in_a_workbook(tmp_path):
    words = as_words(["=SUM(A1) {=A1} 007 TRUE 1.50 NA http://a.b"]).assign(x=[0.1, None] + [2] * 5)
    write_table(words, tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")
    pd.testing.assert_frame_equal(read_words(tmp_path / "out.xlsx"), words)


def test_r_tells_the_word_na_from_a_missing_one_and_keeps_its_levels(tmp_path):
    frame = pd.DataFrame(
        {
            "note": pd.array(["NA", None, "niño"], "string[python]"),
            "condition": pd.Categorical(["low", None, "high"], ["low", "high"]),
            "rt": pd.array([1, None, 3], "Int32"),
        }
    )
    rdata.write_rds(tmp_path / "one.rds", frame)
    rdata.write_rda(tmp_path / "two.RData", {"times": frame, "more": frame[:1], "n": 3})
    expected = frame.astype({"note": "str", "rt": float})
    pd.testing.assert_frame_equal(read_table(tmp_path / "one.rds"), expected)
    pd.testing.assert_frame_equal(read_table(tmp_path / "two.RData", sheet="times"), expected)
    with pytest.raises(ReadlabError, match="data frames times, more"):
        read_table(tmp_path / "two.RData")


@pytest.mark.parametrize("name", ["bad.xlsx", "bad.rds", "bad.parquet"])
def test_a_damaged_file_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes((b"PK\x03\x04" if "xlsx" in name else b"") + b"nonsense")
    with pytest.raises(ReadlabError, match=f"Cannot read .*{name}"):
        read_table(tmp_path / name)


def test_another_code_page_is_read_once_it_is_named(tmp_path, command):
    rows = "".join(f"Привет мир {n};{n};{n * n % 7}\n" for n in range(9))
    (path := tmp_path / "table.csv").write_bytes(f"word;длина;rt\n{rows}".encode("cp1251"))
    assert "--encoding" in command("fit", path, "rt ~ длина")[0]
    assert "длина" in command("fit", path, "rt ~ длина", "--encoding", "cp1251")[1]
    with pytest.raises(ReadlabError, match="no encoding 'cyrilic'"):
        read_table(path, encoding="cyrilic")


def test_a_file_past_the_limit_is_refused_even_if_it_is_packed(workbook, monkeypatch):
    path = workbook(one=[["a", "b"]] * 1000)
    for limit in (10, path.stat().st_size):
        monkeypatch.setattr("readlab.io.files.MOST_BYTES", limit)
        with pytest.raises(ReadlabError, match="the limit is"):
            read_table(path)
