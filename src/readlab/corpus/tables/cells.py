"""Giving a column of text its type, without turning words into numbers or missing values."""

import re

import pandas as pd

from readlab.errors import ReadlabError

_NO_NUMBER = ["", ".", "na", "nan", "n/a", "#n/a", "null", "none"]
# No leading zeros: 007 is a name. At most 15 digits before the point, which a float holds exactly.
_WHOLE = r"(0|[1-9]\d{0,14})"
# For each decimal mark, the marks that may separate thousands.
_THOUSANDS = {".": "[, ']", ",": "[. ']"}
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
    plain = cells.str.lower()
    if not plain.str.isascii().all():
        plain = plain.str.normalize("NFKC").str.replace("−", "-")
    values = plain.mask(plain.isin(_NO_NUMBER))
    given = values.dropna()
    if len(given) or cells.isin(["", "NA"]).all():
        if _all_match(given, rf"[-+]?{_WHOLE}"):
            return pd.to_numeric(values)
        if _all_match(given, "true|false"):
            truth = values.map({"true": True, "false": False})
            return truth.astype("boolean" if truth.hasnans else "bool")
        numbers = _decimals(values, delimiter)
        if numbers is not None and not _are_names(given, numbers):
            return numbers
    # As in R, NA is a missing label, but a word may be spelled that way.
    return cells.mask(cells.isin([""] if _HOLDS_WORDS.search(name) else ["", "NA"]))


def _decimals(values: pd.Series, delimiter: str) -> pd.Series | None:
    """The numbers, if one decimal mark fits them all. Between semicolons it is usually a comma."""
    given = values.dropna()
    readings = {}
    for point, thousands in _THOUSANDS.items():
        whole = rf"({_WHOLE}|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
        number = rf"[-+]?(({whole}([{point}]\d*)?|[{point}]\d+)(e[-+]?\d+)?|inf)"
        if _all_match(given, number):
            digits = values.str.replace(thousands, "", regex=True).str.replace(point, ".")
            readings[point] = digits.astype("float64[pyarrow]").astype(float)
    if len(readings) < 2:
        return next(iter(readings.values()), None)
    usual = "," if delimiter == ";" else "."
    unusual = given[given.str.contains("." if usual == "," else ",", regex=False)]
    if len(unusual):
        raise ReadlabError(
            f"in column {values.name!r}, {unusual.iloc[0]} may be a decimal or a number of "
            "thousands. Save the file with commas between cells, decimal points, and no "
            "thousands separators."
        )
    return readings[usual]


def _are_names(cells: pd.Series, numbers: pd.Series) -> bool:
    """Whether decimals number things, as with the distinct items 1.1 and 1.10."""
    fractions = numbers[numbers.mod(1) > 0]
    if re.fullmatch(r"sentence.id", str(cells.name), re.IGNORECASE):
        return len(fractions) > 0
    return _all_match(cells, r"\d+\.\d{1,3}") and not fractions.is_unique


def _all_match(cells: pd.Series, pattern: str) -> bool:
    # The first cells settle most cases.
    return all(part.str.fullmatch(pattern).all() for part in (cells.head(50), cells))


def _refuse_swallowed_rows(words: pd.Series) -> None:
    swallowing = words[words.str.contains("\n", regex=False)]
    if len(swallowing):
        raise ReadlabError(
            f"a quotation mark in row {swallowing.index[0] + 1} is not closed on its line, and "
            'takes in the rows below. In CSV, a word such as "Yes is written """Yes".'
        )
