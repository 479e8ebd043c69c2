"""Readings with a column for each region, and the keys `factors` and `critical`."""

import pandas as pd
import pytest

import readlab
from readlab.errors import ReadlabError

WIDE = (
    "subject,item,condition,RT1,RT2,RT3,RT\n1,1,a,300,,500,900\n1,2,b,310,410,510,800\n2,2,b,,,,\n"
)
SHOWN = {
    "amb_no_comma": "Goats fly.",
    "unamb_comma": "Oh, goats fly.",
    "filler_1": "Hens lay eggs.",
}


def test_times_find_their_regions_where_a_sentence_lacks_one(write):
    stimuli = write("s.csv", "item,condition,R1,R2,R3\n1,a,Goats,,fly.\n2,b,Hens,never,swim.\n")
    corpus, counts = readlab.load_study(write("r.csv", WIDE), stimuli)
    table = corpus.joined()
    assert dict(zip(table["word"], table["rt"], strict=True)) == {
        **{"Goats": 300, "fly.": 500},
        **{"Hens": 310, "never": 410, "swim.": 510},
    }
    assert counts["remaining"].tolist() == [3, 2, 5]


def test_an_empty_time_does_not_shift_the_later_ones(write):
    stimuli = write("s.csv", "item,condition,text\n1,a,Goats never fly.\n2,b,Hens never swim.\n")
    table = readlab.load_study(write("r.csv", WIDE), stimuli)[0].joined()
    assert table[["word", "rt"]].to_numpy().tolist()[:2] == [["Goats", 300], ["fly.", 500]]


def test_columns_of_words_and_of_several_measures():
    row = {"reader": "a", "item": 1, "w1": "Goats", "w2": "fly.", "FPRT_1": 200.0, "FPRT_2": None}
    table = readlab.load_study(pd.DataFrame([row | {"TFT_1": 250, "TFT_2": 90}]))[0].joined()
    assert table[["word", "FPRT", "TFT"]].fillna(0).to_numpy().tolist() == [
        ["Goats", 200, 250],
        ["fly.", 0, 90],
    ]


@pytest.mark.parametrize(
    ("regions", "expected"),
    [(["subject", "t2"], {"subject": 300, "t2": 400}), ("t*", {"t2": 400, "t10": 500})],
)
def test_columns_that_are_listed_or_fit_a_pattern(write, regions, expected):
    path = write("r.csv", "participant,item,subject,t10,t2\np,1,300,500,400\n")
    table = readlab.load_study({"file": path, "regions": regions})[0].joined()
    assert list(zip(table["region"], table["rt"], strict=True)) == list(expected.items())


def designed(**keys):
    rows = [
        {"reader": "a", "item": 1, "condition": label, "word_index": n, "word": word, "rt": 300}
        | {"verb": len(text.split()) if "amb" in label else None}
        for label, text in SHOWN.items()
        for n, word in enumerate(text.split(), start=1)
    ]
    return readlab.load_study({"file": pd.DataFrame(rows), **keys})[0].joined()


LISTED = {
    "kind": {"amb": "amb_no_comma", "unamb": ["unamb_comma"]},
    "mark": {"no_comma": ["amb_no_comma"], "comma": ["unamb_comma"]},
}


@pytest.mark.parametrize("factors", [["kind", "mark"], LISTED])
@pytest.mark.parametrize(
    "critical", [{"amb": 2, "unamb": 3}, {"amb_no_comma": 2, "unamb_comma": 3}, "verb"]
)
def test_factors_and_regions(factors, critical):
    table = designed(factors=factors, critical=critical)
    assert table["region"].fillna(9).tolist() == [-1, 0, -2, -1, 0, 9, 9, 9]
    assert table.drop_duplicates("condition")[["kind", "mark"]].fillna("").to_numpy().tolist() == [
        ["amb", "no_comma"],
        ["unamb", "comma"],
        ["", ""],
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"factors": list("abcd")}, "no condition has 4 parts"),
        ({"factors": ["verb", "mark"]}, "a column verb already"),
        ({"factors": {"a": {"x": ["unamb_coma"]}}}, "Did you mean 'unamb_comma'"),
        ({"factors": {"a": {"x": "filler_1", "y": "filler_1"}}}, "under two levels"),
        ({"factors": ["kind", "mark"], "critical": {"amb": 2, "unam": 3}}, "Did you mean 'unamb'"),
        ({"critical": 9}, "no sentence has a word"),
    ],
)
def test_a_design_that_does_not_fit_is_refused(keys, message):
    with pytest.raises(ReadlabError, match=message):
        designed(**keys)
