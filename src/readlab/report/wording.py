"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

ALPHA = 0.05
MISSING = "–"


def fixed(x: float, digits: int = 2) -> str:
    return MISSING if math.isnan(x) else f"{x:z,.{digits}f}".replace("-", "−")


def number(x: float) -> str:
    """Two decimals, or as many more as give three significant digits, up to six."""
    small = 0 < abs(x) < 1
    return fixed(x, min(6, 2 - math.floor(math.log10(abs(x)))) if small else 2)


def p_value(p: float) -> str:
    """Rounding never carries a p across the threshold."""
    if p < 0.001:
        return "< 0.001"
    return f"< {ALPHA}" if p < ALPHA <= round(p, 3) else fixed(p, 3)


def span(values: pd.Series) -> str:
    """As in "1.20 to 3.40"."""
    return " to ".join(dict.fromkeys([fixed(values.min()), fixed(values.max())]))


def with_interval(row: Any, column: str) -> str:
    lower, upper = number(row["lower"]), number(row["upper"])
    return f"{number(row[column])} (95% interval {lower} to {upper})"


def listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(n: float, noun: str) -> str:
    return f"{n:,.0f} {noun}" + ("" if n == 1 else "s")


def at_widths(some: Collection[int], every: Collection[int]) -> str:
    """Where something holds, given all the values of k that were tried."""
    if len(every) < 2:
        return "".join(f" at k = {k}" for k in every)
    if len(some) == len(every):
        return f" at all {len(every)} values of k"
    return f" at only {len(some)} of {len(every)} values of k ({listed(sorted(some))})"


def with_models(family: str, variants: Collection[str]) -> str:
    """As in " with the parsers a and b"; empty for the nameless variant."""
    noun = {"lm": "model"}.get(family, family) + "s" * (len(variants) > 1)
    return f" with the {noun} {listed(variants)}" if any(variants) else ""


def unconverged(fits: pd.DataFrame, noun: str = "fit") -> list[str]:
    """The warnings that are owed for a table with a row for each fit."""
    total, failed, singular = len(fits), (~fits["converged"]).sum(), fits["singular"].sum()
    warnings = {
        f"Did not converge: {failed} of {counted(total, noun)}. No claim rests on those.": failed,
        f"Singular: {singular} of {counted(total, noun)}. The data do not support all of the "
        "random effects.": singular,
    }
    return [warning for warning, count in warnings.items() if count]
