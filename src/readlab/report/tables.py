"""A table's cells as they are shown, and the table as CSV and LaTeX."""

from collections.abc import Callable

import pandas as pd
import regex
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from readlab.io.tables import csv_text
from readlab.report.blocks import Table
from readlab.report.wording import MISSING, fixed, number, p_value

_ONE_PAGE = 40
_P_VALUES = {"p", "p_holm", "p_fdr", "calibrated p"}
# Significant digits. Labels and a paper's own figures stand as they are.
_DIGITS: dict[object, int] = {
    "sentence_id": 15,
    "k": 15,
    "paper": 15,
    "ours": 5,
    "ours, calibrated": 5,
}
DEVANAGARI = regex.compile(r"\p{Script_Extensions=Devanagari}[\p{Devanagari}\u200c\u200d]*")
DEVANAGARI_FONT = r"\newfontfamily\devanagarifont[Script=Devanagari]{Noto Sans Devanagari}"
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    # These would join their neighbours in a ligature, or be read as an argument of \\.
    | {mark: "{" + mark + "}" for mark in "-[*"}
    | {"−": "$-$", "–": "--", "×": r"$\times$", "\n": " ", "\r": " "}
)


def shown(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text."""
    columns = {name: column.dropna().map(_writer(column)) for name, column in table.items()}
    return pd.DataFrame(columns, index=table.index, dtype="str").fillna(MISSING)


def numeric(table: pd.DataFrame) -> list[bool]:
    return [is_numeric_dtype(kind) and not is_bool_dtype(kind) for kind in table.dtypes]


def right_aligned(table: Table) -> list[bool]:
    if table.text_columns is None:
        return numeric(table.rows)
    return [place >= table.text_columns for place in range(len(table.rows.columns))]


def as_csv(table: pd.DataFrame) -> bytes:
    """For spreadsheets, which need a byte order mark to know UTF-8."""
    text = csv_text(table, float_format="%.10g")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def as_latex(table: pd.DataFrame, right: list[bool] | None = None) -> str:
    """A table to put in a document, after comments that name the packages that it needs."""
    text = tabular(table, right or numeric(table), in_latex)
    needs = [r"% \usepackage{booktabs" + ",longtable" * (len(table) > _ONE_PAGE) + "}\n"]
    if DEVANAGARI.search(text):
        needs += ["% With XeLaTeX: \\usepackage{fontspec}\n", f"% {DEVANAGARI_FONT}\n"]
    return "".join(needs) + text


def tabular(table: pd.DataFrame, right: list[bool], written: Callable[[str], str]) -> str:
    header, *rows = (
        " & ".join(map(written, cells)) + r" \\"
        for cells in [table.columns, *shown(table).to_numpy()]
    )
    long = len(rows) > _ONE_PAGE
    environment = "longtable" if long else "tabular"
    columns = "".join("r" if is_right else "l" for is_right in right)
    lines = [rf"\begin{{{environment}}}{{{columns}}}", r"\toprule", header, r"\midrule"]
    lines += [*[r"\endhead"] * long, *rows, r"\bottomrule", rf"\end{{{environment}}}", ""]
    return "\n".join(lines)


def in_latex(text: str) -> str:
    # An undefined command stops LaTeX, which would otherwise just leave the letters out.
    escaped = text.translate(_LATEX).replace("χ²", r"$\chi^2$")
    return DEVANAGARI.sub(r"{\\devanagarifont \g<0>}", escaped)


def _writer(column: pd.Series) -> Callable:
    if is_bool_dtype(column):
        return lambda true: "yes" if true else "no"
    if not is_numeric_dtype(column):
        return str
    if digits := _DIGITS.get(column.name):
        return lambda x: f"{x:z.{digits}g}".replace("-", "−")
    if column.name in _P_VALUES:
        return p_value
    if column.dropna().mod(1).eq(0).all():
        return lambda x: fixed(x, 0)
    return fixed if column.name in {"t", "z", "df", "calibrated t", "calibrated z"} else number
