"""Giving a column of text its type, without turning words into numbers or missing values."""

import re

import pandas as pd

from readlab.errors import ReadlabError

_NO_NUMBER = ["", ".", "na", "nan", "n/a", "#n/a", "null", "none"]
# No leading zeros: 007 is a name. At most 15 digits before the point, which a float holds exactly.
_INTEGER = r"[-+]?(0|[1-9]\d{0,14})"
_DECIMAL = r"[-+]?(((0|[1-9]\d{0,14})(POINT\d*)?|POINT\d+)(e[-+]?\d+)?|inf)"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}SEPARATOR\d{3}"
_HOLDS_WORDS = re.compile(r"word|lemma|token|form|text", re.IGNORECASE)


def typed(cells: pd.Series, delimiter: str) -> pd.Series:
    """Numbers or truth values if every cell is one or is missing; else text."""
    name = str(cells.name)
    if name.casefold() == "word":
        _refuse_swallowed_rows(cells)
        return cells
    codes, distinct = pd.factorize(cells)
    values = _converted(pd.Series(distinct, name=name), delimiter)
    return values.take(codes).reset_index(drop=True)


def _converted(cells: pd.Series, delimiter: str) -> pd.Series:
    name = str(cells.name)
    lower = cells.str.lower().str.replace("−", "-")
    values = lower.mask(lower.isin(_NO_NUMBER))
    given = values.dropna()
    if given.empty:
        return _labels(cells) if cells.isin(["", "NA"]).sum() < len(cells) else values.astype(float)
    if given.str.fullmatch(_INTEGER).all():
        return pd.to_numeric(values)
    # Sentences 1.1 and 1.10 are not the same sentence.
    if name.casefold() != "sentence_id":
        for point in ".,":
            if given.str.fullmatch(_DECIMAL.replace("POINT", re.escape(point))).all():
                if (point == ",") != (delimiter == ";"):
                    _refuse_thousands(given, point)
                return values.str.replace(point, ".").astype(float)
    if given.isin(["true", "false"]).all():
        truth = values.map({"true": True, "false": False})
        return truth.astype("boolean" if truth.hasnans else "bool")
    return _labels(cells)


def _labels(cells: pd.Series) -> pd.Series:
    # As in R, NA is a missing label, but a word may be spelled that way.
    return cells.mask(cells.isin([""] if _HOLDS_WORDS.search(str(cells.name)) else ["", "NA"]))


def _refuse_thousands(numbers: pd.Series, point: str) -> None:
    marked = numbers[numbers.str.contains(point, regex=False)]
    if len(marked) and marked.str.fullmatch(_THOUSANDS.replace("SEPARATOR", f"[{point}]")).all():
        raise ReadlabError(
            f"in column {numbers.name!r}, {marked.iloc[0]} may be a decimal or a number of "
            "thousands. Save the file with commas between cells, decimal points, and no "
            "thousands separators."
        )


def _refuse_swallowed_rows(words: pd.Series) -> None:
    swallowing = words[words.str.contains("\n", regex=False)]
    if len(swallowing):
        raise ReadlabError(
            f"a quotation mark in row {swallowing.index[0] + 1} is not closed on its line, and "
            'takes in the rows below. In CSV, a word such as "Yes is written """Yes".'
        )
