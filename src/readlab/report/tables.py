"""A table's cells as they are shown, and the table as CSV and LaTeX."""

from collections.abc import Callable

import pandas as pd
import regex
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from readlab.io.tables import csv_text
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
_DEVANAGARI = regex.compile(r"\p{Script_Extensions=Devanagari}[\p{Devanagari}\u200c\u200d]*")
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    # These would join their neighbours in a ligature, or be read as an argument of \\.
    | {mark: "{" + mark + "}" for mark in "-[*"}
    | {"−": "$-$", "–": "--", "\n": " ", "\r": " "}
)


def shown(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text."""
    columns = {name: column.dropna().map(_writer(column)) for name, column in table.items()}
    return pd.DataFrame(columns, index=table.index, dtype="str").fillna(MISSING)


def numeric(table: pd.DataFrame) -> list[bool]:
    return [is_numeric_dtype(kind) and not is_bool_dtype(kind) for kind in table.dtypes]


def as_csv(table: pd.DataFrame) -> bytes:
    """For spreadsheets, which need a byte order mark to know UTF-8."""
    text = csv_text(table, float_format="%.10g")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def as_latex(table: pd.DataFrame) -> str:
    header, *rows = (
        " & ".join(map(_escaped, cells)) + r" \\"
        for cells in [table.columns, *shown(table).to_numpy()]
    )
    long = len(rows) > _ONE_PAGE
    environment = "longtable" if long else "tabular"
    columns = "".join("r" if right else "l" for right in numeric(table))
    lines = [rf"\begin{{{environment}}}{{{columns}}}", r"\toprule", header, r"\midrule"]
    lines += [*[r"\endhead"] * long, *rows, r"\bottomrule", rf"\end{{{environment}}}", ""]
    text = "\n".join(lines)
    needs = [r"% \usepackage{booktabs" + ",longtable" * long + "}\n"]
    if _DEVANAGARI.search(text):
        # An undefined command stops LaTeX, which would otherwise just leave the letters out.
        needs += [
            "% With XeLaTeX: \\usepackage{fontspec}\n",
            "% \\newfontfamily\\devanagarifont[Script=Devanagari]{Noto Sans Devanagari}\n",
        ]
    return "".join(needs) + _DEVANAGARI.sub(r"{\\devanagarifont \g<0>}", text)


def _escaped(text: str) -> str:
    return text.translate(_LATEX)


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
