"""From a model's scale back to the measure's own, as from log(rt) to ms."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from readlab.expressions.syntax import Call, Node, names_in
from readlab.expressions.values import Evaluator
from readlab.stats.formula.design import Design

Function = Callable[[np.ndarray], np.ndarray]

_INVERSES: dict[str, Function] = {
    **dict.fromkeys(("(", "I", "+"), np.positive),
    "-": np.negative,
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda y: 10.0**y,
    "log1p": np.expm1,
    "exp": np.log,
    "sqrt": lambda y: np.where(y < 0, np.nan, y**2),
}
# By the operator and the side on which the measure stands; c is the constant on the other side.
_WITH_CONSTANT: dict[tuple[str, int], Callable[[np.ndarray, float], np.ndarray]] = {
    ("+", 0): np.subtract,
    ("+", 1): np.subtract,
    ("-", 0): np.add,
    ("-", 1): lambda y, c: c - y,
    ("*", 0): np.divide,
    ("*", 1): np.divide,
    ("/", 0): np.multiply,
    ("/", 1): lambda y, c: c / y,
    ("^", 0): lambda y, c: y ** (1 / c),
    ("log", 0): lambda y, c: c**y,
}


def back_transformation(design: Design) -> Function:
    """The function that undoes what the formula does to the measure.

    It gives probabilities for a binomial model. An expression of several columns, such as
    rt/length, counts as the measure itself.
    """
    if design.family == "binomial":
        return expit
    evaluator = Evaluator(design.source, design.encoder.learned)
    steps, node = [], design.encoder.formula.response
    while step := _outermost_step(node, evaluator):
        steps.append(step[0])
        node = step[1]

    def undo(values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            for inverse in steps:
                values = inverse(values)
        return values

    return undo


def _outermost_step(node: Node, evaluator: Evaluator) -> tuple[Function, Node] | None:
    """The inverse of the expression's last operation, and what that was applied to."""
    if not isinstance(node, Call):
        return None
    sides = [side for side, argument in enumerate(node.arguments) if names_in(argument)]
    if node.function == "scale":
        shift, spread = evaluator.learned[node]
        return lambda y: y * spread + shift, node.arguments[0]
    if len(node.arguments) == 1 and node.function in _INVERSES:
        return _INVERSES[node.function], node.arguments[0]
    if len(sides) == 1 and (inverse := _WITH_CONSTANT.get((node.function, sides[0]))):
        constant = float(evaluator.numbers(node.arguments[1 - sides[0]]))
        return lambda y: inverse(y, constant), node.arguments[sides[0]]
    return None
