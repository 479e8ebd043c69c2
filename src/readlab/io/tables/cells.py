"""Giving a column of text its type, without turning words into numbers or missing values."""

import re
from dataclasses import dataclass

import pandas as pd

from readlab.errors import ReadlabError
from readlab.io.labels import spelled
from readlab.io.places import refuse_rows

_NO_NUMBER = ["", ".", "na", "nan", "n/a", "#n/a", "null", "none", "undefined", "undefinednull"]
# No leading zeros: 007 is a name. At most 15 digits before the point, which a float holds exactly.
_WHOLE = r"(0|[1-9]\d{0,14})"
# For each decimal mark, the marks that may separate thousands.
_THOUSANDS = {".": "[, ']", ",": "[. ']"}
_HOLDS_WORDS = re.compile(r"word|lemma|token|form|text|sentence$|(ia|area)_label", re.IGNORECASE)
# Not `trial`, which is often centred as a predictor.
_HOLDS_IDS = re.compile(r"(?i:item|reader|participant|subj(ect)?|(.*[_. -])?id)|.*[a-z]I[Dd]")


@dataclass(frozen=True)
class Cells:
    """A `located` table before its columns have types. A workbook's hold Python's values.

    `delimiter` is None for a format that has types of its own.
    """

    table: pd.DataFrame
    delimiter: str | None

    def typed(self, text: tuple[str, ...] = (), names: tuple[str, ...] = ()) -> pd.DataFrame:
        """The table. `word` and the columns in `text` stay text; in `names`, NA is a name."""
        if self.delimiter is None:
            return self.table
        columns = {
            name: _text(cells)
            if name in text or str(name).casefold() == "word"
            else typed(cells, self.delimiter, name in names)
            for name, cells in self.table.items()
        }
        return pd.DataFrame(columns, index=self.table.index, copy=False)


def typed(cells: pd.Series, delimiter: str = ",", na_is_name: bool = False) -> pd.Series:
    """Numbers or truth values if every cell is one or is missing; else text."""
    codes, distinct = pd.factorize(_spelled(cells).fillna(""))
    values = _converted(pd.Series(distinct, name=cells.name), delimiter, na_is_name)
    return pd.Series(values.array.take(codes), cells.index, name=cells.name, copy=False)


def _spelled(cells: pd.Series) -> pd.Series:
    return cells.map(spelled, na_action="ignore").astype("str") if cells.dtype == object else cells


def _text(cells: pd.Series) -> pd.Series:
    if cells.dtype == object:
        # Excel keeps no trace of how these were typed: 50% is 0.5, and 3-4 is a day in spring.
        changed = cells.map(lambda cell: not (isinstance(cell, str) or spelled(cell).isalnum()))
        refuse_rows(
            cells.to_frame(),
            "table",
            changed,
            lambda row: (
                f"has a {cells.name} that the spreadsheet has turned into "
                f"{spelled(cells.iloc[row])}. Format the column as text, and type it again"
            ),
        )
    elif str(cells.name).casefold() == "word":
        refuse_rows(
            cells.to_frame(),
            "table",
            cells.str.contains("\n", regex=False),
            "has a quotation mark that is not closed on its line, and takes in the rows below. "
            'In CSV, a word such as "Yes is written """Yes"',
        )
    return _spelled(cells)


def _converted(cells: pd.Series, delimiter: str, na_is_name: bool) -> pd.Series:
    name = str(cells.name)
    plain = cells.str.lower()
    if not plain.str.isascii().all():
        plain = plain.str.normalize("NFKC").str.replace("−", "-")
    # Beside the conditions 1 and 2, "none" is a third.
    values = plain.mask(plain.isin(_NO_NUMBER) & ~(plain.isin(["none", "null"]) & na_is_name))
    given = values.dropna()
    na_is_name = na_is_name or bool(_HOLDS_WORDS.search(name))
    if len(given) or cells.isin([""] if na_is_name else ["", ".", "NA"]).all():
        if _all_match(given, rf"[-+]?{_WHOLE}"):
            return pd.to_numeric(values)
        if _all_match(given, "true|false"):
            truth = values.map({"true": True, "false": False})
            return truth.astype("boolean" if truth.hasnans else "bool")
        numbers = _decimals(values, delimiter)
        if numbers is not None and not _are_names(given, numbers):
            return numbers
    # As in R, NA is a missing label, but a word may be spelled that way.
    return cells.mask(cells.isin([""] if na_is_name else ["", "NA"]))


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
    if _HOLDS_IDS.fullmatch(str(cells.name)):
        return bool(numbers.mod(1).gt(0).any())
    if not _all_match(cells, r"\d+\.\d{1,3}"):
        return False
    return bool((cells[cells.str.endswith(".1")] + "0").isin(cells).any())


def _all_match(cells: pd.Series, pattern: str) -> bool:
    # The first cells settle most cases.
    return all(part.str.fullmatch(pattern).all() for part in (cells.head(50), cells))
