"""Numbers and names as psychology's journals print them."""

import math
from typing import Any

from readlab.report.wording import fixed, number, p_value

Row = dict[Any, Any]


def p_alone(p: float) -> str:
    """A p value has no 0 before its point."""
    return "> .999" if p > 0.999 else p_value(p).replace("0.", ".")


def p_stated(p: float) -> str:
    text = p_alone(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def amount(x: float, unit: str) -> str:
    """Times are in whole ms, and proportions in percent."""
    if unit.endswith("ms") or abs(x) >= 100:
        return fixed(x, 0)
    return fixed(100 * x, 1) if unit == "proportion" else number(x)


def interval(lower: float, upper: float, unit: str) -> str:
    return f"[{amount(lower, unit)}, {amount(upper, unit)}]"


def unit_of_differences(unit: str) -> str:
    return {"proportion": "percentage points", "residual ms": "ms"}.get(unit, unit)


def statistic(row: Row) -> str:
    """A contrast's t or z, or a term's F or chi-square."""
    value = fixed(row["statistic"])
    if "df1" in row:
        if math.isinf(row["df2"]):
            return f"χ²({row['df1']}) = {value}"
        return f"F({row['df1']}, {fixed(row['df2'], 1)}) = {value}"
    return f"z = {value}" if math.isinf(row["df"]) else f"t({fixed(row['df'], 1)}) = {value}"


def term_name(term: str) -> str:
    return term.replace("`", "").replace(":", " × ")


def contrast_name(contrast: str) -> str:
    return contrast.replace(" - ", " − ").replace(") x (", ") × (")


def region_name(region: str) -> str:
    return region.replace("+", " + ").replace("-", " − ")
