"""The printed summary of a fit, laid out like lmerTest's."""

from typing import Any

import numpy as np
import pandas as pd

_STARS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}


def summarise(fit: dict[str, Any], coefficients: pd.DataFrame, widths: list[int]) -> str:
    """`fit` is a fit's `to_dict()`, and `widths` the number of effects in each random term."""
    measure = "Deviance" if fit["ml"] else "REML criterion"
    groups = "; ".join(f"{group}, {count}" for group, count in fit["groups"].items())
    counts = f"Number of obs: {fit['n']}" + (f", groups: {groups}" if groups else "")
    sections = [
        f"{_title(fit)}\nFormula: {fit['formula']}",
        f"{measure}: {fit['criterion']:.3f}   AIC: {fit['aic']:.1f}   BIC: {fit['bic']:.1f}\n"
        f"R² marginal: {fit['r2_marginal']:.3f}   conditional: {fit['r2_conditional']:.3f}\n"
        f"Converged: {'yes' if fit['converged'] else 'NO'}   "
        f"Singular: {'yes' if fit['singular'] else 'no'}",
        _random_part(fit, widths) + counts,
        _fixed_part(coefficients, "t" if fit["family"] == "gaussian" else "z"),
        "\n".join(fit["notes"]),
    ]
    return "\n\n".join(section for section in sections if section)


def _title(fit: dict[str, Any]) -> str:
    if not fit["groups"]:
        return "Linear regression" if fit["family"] == "gaussian" else "Logistic regression"
    if fit["family"] == "binomial":
        return "Binomial (logit) mixed model fit by maximum likelihood (Laplace approximation)"
    method = "maximum likelihood" if fit["ml"] else "REML"
    return f"Linear mixed model fit by {method}. t-tests use Satterthwaite's method"


def _random_part(fit: dict[str, Any], widths: list[int]) -> str:
    if not widths:
        return ""
    correlations = iter(np.array([row["correlation"] for row in fit["correlations"]], float))
    places = [place for width in widths for place in range(width)]
    rows = [["Groups", "Name", "Variance", "Std.Dev.", "Corr" if any(places) else ""]]
    for place, row in zip([*places, 0], fit["variances"], strict=False):
        group, term, variance, sd = row.values()
        shown = " ".join(f"{next(correlations):5.2f}" for _ in range(place))
        rows.append(["" if place else group, term, f"{variance:#.4g}", f"{sd:#.4g}", shown])
    return "Random effects:\n" + _aligned(rows, "<<>><") + "\n"


def _fixed_part(table: pd.DataFrame, letter: str) -> str:
    if table.empty:
        return "No fixed effects."
    rows = [["", "Estimate", "Std. Error", "df", f"{letter} value", f"Pr(>|{letter}|)", ""]]
    for term, estimate, se, statistic, df, p, *_ in table.itertuples(index=False):
        stars = next((stars for stars, limit in _STARS.items() if p < limit), "")
        shown = "<2e-16" if p < 2e-16 else f"{p:#.3g}"
        numbers = [f"{estimate:#.5g}", f"{se:#.4g}", f"{df:.1f}", f"{statistic:.3f}"]
        rows.append([term, *numbers, shown, stars])
    if np.isinf(table["df"]).all():
        rows = [row[:3] + row[4:] for row in rows]
    legend = "Signif. codes: " + "  ".join(f"'{stars}' {p}" for stars, p in _STARS.items())
    return f"Fixed effects:\n{_aligned(rows, '<' + '>' * (len(rows[0]) - 2) + '<')}\n---\n{legend}"


def _aligned(rows: list[list[str]], sides: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
    return "\n".join((" " + "  ".join(map(format, row, formats))).rstrip() for row in rows)
