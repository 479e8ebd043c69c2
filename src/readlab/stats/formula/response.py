"""A model's response and weights, and the checks that every value is defined."""

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.expressions.factors import Factor
from readlab.expressions.syntax import Call, Name, Node, deparse, names_in
from readlab.expressions.values import Evaluator, column

Rows = np.ndarray | slice
# A share that was saved with few decimals is this close to a whole number of successes.
_ROUNDED = 0.05


def read_response(
    evaluator: Evaluator, node: Node, weights: Node | None, rows: Rows, family: str
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """The response, a binomial model's numbers of trials, and a Gaussian model's weights."""
    if weights is None:
        return *_outcome(evaluator, node, rows, family), None
    given = _numbers(evaluator, weights, rows)
    if (given <= 0).any():
        condition = f"{deparse(weights)} > 0"
        raise ReadlabError(f"Weights must be above 0. Choose the rows where {condition}.")
    if family == "gaussian":
        return *_outcome(evaluator, node, rows, family), given
    is_counts = isinstance(node, Call) and node.function == "cbind"
    if not is_counts and not (given % 1).any():
        is_factor = isinstance(evaluator.variable(node), Factor)
        shares = _outcome(evaluator, node, rows, family if is_factor else "gaussian")[0]
        successes = np.round(shares * given)
        is_whole = np.abs(shares * given - successes) <= np.maximum(_ROUNDED, given / 200)
        if (is_whole & (shares >= 0) & (shares <= 1)).all():
            return successes, given, None
    raise ReadlabError(
        "A binomial model's weights are whole numbers of trials, and its response is then the "
        "share of them that succeeded. Or write cbind(successes, failures), with no weights."
    )


def _numbers(evaluator: Evaluator, node: Node, rows: Rows) -> np.ndarray:
    values = evaluator.numbers(node)
    if values.shape != (len(evaluator.table),):
        raise ReadlabError(f"{deparse(node)} must be one column.")
    return finite(values, node, rows, evaluator.table).copy()


def complete(factor: Factor, node: Node, rows: Rows) -> Factor:
    if (factor.codes[rows] < 0).any():
        raise ReadlabError(f"{deparse(node)} is undefined in some rows.")
    return factor.take(rows)


def finite(values: np.ndarray, node: Node, rows: Rows, table: pd.DataFrame) -> np.ndarray:
    values = values[rows]
    if np.isfinite(values).all():
        return values
    bad = ~np.isfinite(values).reshape(len(values), -1).all(axis=1)
    example = (
        table[[column(table, name).name for name in names_in(node)]].iloc[rows].iloc[bad.argmax()]
    )
    shown = " and ".join(f"{name} is {value}" for name, value in example.items())
    advice = "Remove those rows."
    if len(example) == 1 and example.iloc[0] == 0:
        condition = f"{deparse(Name(example.index[0]))} > 0"
        advice = f"If 0 means not fixated, leave those rows out: where={condition!r}, or --where."
    raise ReadlabError(
        f"{deparse(node)} is infinite or undefined in {bad.sum():,} of the rows, as where "
        f"{shown}. {advice}"
    )


def _outcome(
    evaluator: Evaluator, node: Node, rows: Rows, family: str
) -> tuple[np.ndarray, np.ndarray | None]:
    name = deparse(node)
    if isinstance(node, Call) and node.function == "cbind":
        if family != "binomial" or len(node.arguments) != 2:
            raise ReadlabError("cbind(successes, failures) is the response of a binomial model.")
        successes, failures = counts = np.array(
            [_numbers(evaluator, part, rows) for part in node.arguments]
        )
        if (counts < 0).any() or (counts % 1).any() or not (successes + failures).all():
            raise ReadlabError(f"{name} must hold counts, with at least one trial in each row.")
        return successes, successes + failures
    if family == "gaussian":
        return _numbers(evaluator, node, rows), None
    value = evaluator.variable(node)
    if isinstance(value, Factor):
        value = complete(value, node, rows)
    outcome = (
        value.codes.astype(float) if isinstance(value, Factor) else _numbers(evaluator, node, rows)
    )
    if not np.isin(outcome, (0, 1)).all():
        raise ReadlabError(
            f"A binomial response is 0 or 1, true or false, or has two levels, but {name} has "
            "other values. Write a condition such as I(rt == 0), or cbind(successes, failures)."
        )
    return outcome, np.ones(len(outcome))
