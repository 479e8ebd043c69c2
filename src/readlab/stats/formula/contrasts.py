"""The contrasts that turn a factor into columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import Factor, Polynomials, level_name

Contrasts = Mapping[str, Any]
"""For each factor: a scheme's name, weights by contrast and level, or a matrix."""


def contrast_matrix(name: str, factor: Factor, scheme: Any) -> tuple[np.ndarray, list[str]]:
    """The levels × contrasts matrix, and what each contrast adds to the term's name."""
    count = len(factor.levels)
    if scheme is None:
        scheme = "poly" if factor.ordered else "treatment"
    if not isinstance(scheme, str):
        return _own_contrasts(name, factor.levels, scheme)
    numbers = [str(number) for number in range(1, count)]
    row, column = np.ogrid[:count, 1:count]
    match scheme.removeprefix("contr."):
        case "treatment":
            return np.eye(count)[:, 1:], factor.levels[1:]
        case "sum":
            return np.vstack([np.eye(count - 1), -np.ones(count - 1)]), numbers
        case "helmert":
            return np.where(row == column, column, -1.0 * (row < column)), numbers
        case "sdif":
            steps = [f"{b}-{a}" for a, b in zip(factor.levels, factor.levels[1:], strict=False)]
            return column / count - (row < column), steps
        case "poly":
            scores = np.arange(float(count))
            degrees = [".L", ".Q", ".C"] + [f"^{number}" for number in numbers[3:]]
            return Polynomials.over(scores, count - 1)(scores), degrees[: count - 1]
    raise unknown("contrast scheme", scheme, ["treatment", "sum", "helmert", "sdif", "poly"])


def _own_contrasts(name: str, levels: list[str], weights: Any) -> tuple[np.ndarray, list[str]]:
    by_position = not isinstance(weights, Mapping | pd.Series | pd.DataFrame)
    if isinstance(weights, Mapping) and all(np.isscalar(w) for w in weights.values()):
        weights = pd.Series(weights)
    try:
        frame = pd.DataFrame(weights).astype(float)
    except (TypeError, ValueError) as error:
        raise ReadlabError(f"The contrasts for {name} are not a table of numbers.") from error
    if not by_position:
        frame = frame.rename(index=level_name)
        frame = frame[~frame.index.duplicated(keep=False)].reindex(levels)
    if frame.empty or len(frame) != len(levels) or not np.isfinite(frame.to_numpy()).all():
        raise ReadlabError(
            f"Each contrast for {name} needs one weight for each level: {', '.join(levels)}."
        )
    if frame.shape[1] >= len(levels):
        raise ReadlabError(f"{name} has {len(levels)} levels, and needs fewer contrasts than that.")
    names = frame.columns + 1 if isinstance(frame.columns, pd.RangeIndex) else frame.columns
    return frame.to_numpy(), [str(name) for name in names]
