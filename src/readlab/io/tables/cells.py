"""Giving a column of text its type, without turning words into numbers or missing values."""

from dataclasses import dataclass, replace

import pandas as pd

from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.labels import spelled
from readlab.io.places import refuse_rows

_NO_NUMBER = ["", ".", "na", "nan", "n/a", "#n/a", "null", "none", "undefined", "undefinednull"]
# No leading zeros: 007 is a name. At most 15 digits before the point, which a float holds exactly.
_WHOLE = r"(0|[1-9]\d{0,14})"
# For each decimal mark, the marks that may separate thousands.
_THOUSANDS = {".": "[, ']", ",": "[. ']"}


@dataclass(frozen=True)
class Spelling:
    """The names of the columns whose cells are not to be taken at face value.

    `text` always stays text, and so do `words`, which also never span lines. In `labels`, NA and
    None are labels like any other. In `ids`, a decimal such as 1.10 keeps its spelling.
    """

    words: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cells:
    """A `located` table before its columns have types. A workbook's hold Python's values.

    `delimiter` is None for a format that has types of its own. `decimal` is the decimal mark, if
    the user named it.
    """

    table: pd.DataFrame
    delimiter: str | None
    decimal: str | None = None

    def assign(self, **columns: object) -> "Cells":
        return replace(self, table=self.table.assign(**columns))  # type: ignore[arg-type]

    def typed(self, spelling: Spelling) -> pd.DataFrame:
        """The table. A column has numbers or truth values if every cell is one or is missing."""
        if self.delimiter is None:
            return self.table
        columns = {name: self._typed(cells, spelling) for name, cells in self.table.items()}
        return pd.DataFrame(columns, index=self.table.index, copy=False)

    def _typed(self, cells: pd.Series, spelling: Spelling) -> pd.Series:
        def among(names: tuple[str, ...]) -> bool:
            return plain(cells.name) in map(plain, names)

        if among(spelling.words + spelling.text):
            return _text(cells, among(spelling.words))
        # A workbook's numbers are spelled with a point, whatever mark its text has.
        if self.decimal == "," and cells.dtype == object:
            cells = cells.map(lambda x: spelled(x).replace(".", ",") if type(x) is float else x)
        codes, distinct = pd.factorize(_spelled(cells).fillna(""))
        values = pd.Series(distinct, name=cells.name)
        values = _converted(values, self, among(spelling.labels), among(spelling.ids))
        return pd.Series(values.array.take(codes), cells.index, name=cells.name, copy=False)


def _spelled(cells: pd.Series) -> pd.Series:
    return cells.map(spelled, na_action="ignore").astype("str") if cells.dtype == object else cells


def _text(cells: pd.Series, on_one_line: bool) -> pd.Series:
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
    elif on_one_line:
        refuse_rows(
            cells.to_frame(),
            "table",
            cells.str.contains("\n", regex=False),
            "has a quotation mark that is not closed on its line, and takes in the rows below. "
            'In CSV, a word such as "Yes is written """Yes"',
        )
    return _spelled(cells)


def _converted(cells: pd.Series, source: Cells, are_labels: bool, are_ids: bool) -> pd.Series:
    lower = cells.str.lower()
    if not lower.str.isascii().all():
        lower = lower.str.normalize("NFKC").str.replace("−", "-")
    # Beside the labels 1 and 2, "none" is a third.
    values = lower.mask(lower.isin(_NO_NUMBER) & ~(lower.isin(["none", "null"]) & are_labels))
    given = values.dropna()
    if len(given) or cells.isin([""] if are_labels else ["", ".", "NA"]).all():
        if _all_match(given, rf"[-+]?{_WHOLE}"):
            return pd.to_numeric(values)
        if _all_match(given, "true|false"):
            truth = values.map({"true": True, "false": False})
            return truth.astype("boolean" if truth.hasnans else "bool")
        numbers = _decimals(values, source)
        if numbers is not None and not _are_names(given, numbers, are_ids):
            return numbers
    # As in R, NA is a missing value.
    return cells.mask(cells.isin([""] if are_labels else ["", "NA"]))


def _decimals(values: pd.Series, source: Cells) -> pd.Series | None:
    """The numbers, if one decimal mark fits them all. Between semicolons it is usually a comma."""
    given = values.dropna()
    numbers = {}
    for point in source.decimal or ".,":
        thousands = _THOUSANDS[point]
        whole = rf"({_WHOLE}|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
        if _all_match(given, rf"[-+]?(({whole}([{point}]\d*)?|[{point}]\d+)(e[-+]?\d+)?|inf)"):
            digits = values.str.replace(thousands, "", regex=True).str.replace(point, ".")
            numbers[point] = digits.astype("float64[pyarrow]").astype(float)
    if len(numbers) < 2:
        return next(iter(numbers.values()), None)
    usual = "," if source.delimiter == ";" else "."
    unusual = given[given.str.contains("." if usual == "," else ",", regex=False)]
    if len(unusual):
        raise ReadlabError(
            f"in column {values.name!r}, {unusual.iloc[0]} may be a decimal or a number of "
            "thousands. Name the file's decimal mark: `decimal: '.'` or `decimal: ','`."
        )
    return numbers[usual]


def _are_names(cells: pd.Series, numbers: pd.Series, are_ids: bool) -> bool:
    """Whether decimals number things, as with the distinct 1.1 and 1.10."""
    if are_ids:
        return bool(numbers.mod(1).gt(0).any())
    if not _all_match(cells, r"\d+\.\d{1,3}"):
        return False
    return bool((cells[cells.str.endswith(".1")] + "0").isin(cells).any())


def _all_match(cells: pd.Series, pattern: str) -> bool:
    # The first cells settle most cases.
    return all(part.str.fullmatch(pattern).all() for part in (cells.head(50), cells))
