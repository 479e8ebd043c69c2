"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Collection, Iterable

import pandas as pd

ALPHA = 0.05
# Where no p is at hand, as in papers that give only t.
CLEAR_T = 2
MISSING = "–"


def fixed(x: float, digits: int = 2) -> str:
    return MISSING if math.isnan(x) else f"{x:z,.{digits}f}".replace("-", "−")


def number(x: float) -> str:
    """Two decimals, or as many more as give three significant digits."""
    return f"{x:#.3g}".replace("-", "−") if 0 < abs(x) < 1 else fixed(x)


def p_value(p: float) -> str:
    """Rounding never carries a p across the threshold."""
    if p < 0.001:
        return "< 0.001"
    return f"< {ALPHA}" if p < ALPHA <= round(p, 3) else fixed(p, 3)


def span(values: pd.Series) -> str:
    """As in "1.20 to 3.40"."""
    return " to ".join(dict.fromkeys([fixed(values.min()), fixed(values.max())]))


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
    return f" only at k = {listed(sorted(some))}, of the {len(every)} values tried"


def with_models(variants: Collection[str]) -> str:
    """As in " with predictors from “a” and “b”"; empty for the nameless variant."""
    names = [f"“{name}”" for name in variants if name]
    return f" with predictors from {listed(names)}" if names else ""


def opened(models: str, rest: str) -> str:
    """A sentence that starts with the phrase from `with_models`, if there is one."""
    return f"W{models.removeprefix(' w')}, {rest}" if models else rest


def statistic_name(coefficients: pd.DataFrame) -> str:
    """t or z. A binomial model has z, which is t on infinite degrees of freedom."""
    return " or ".join(sorted({"z" if df == math.inf else "t" for df in coefficients["df"]}))


def unconverged(fits: pd.DataFrame, noun: str = "fit") -> list[str]:
    """The warnings that are owed for a table with a row for each fit."""
    total, failed, singular = len(fits), (~fits["converged"]).sum(), fits["singular"].sum()
    warnings = {
        f"Did not converge: {failed} of {counted(total, noun)}. No claim rests on those.": failed,
        f"Singular: {singular} of {counted(total, noun)}. The data do not support all of the "
        "random effects.": singular,
    }
    return [warning for warning, count in warnings.items() if count]
