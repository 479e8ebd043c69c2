"""The values of expressions. Only the functions listed here can run."""

import logging
from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import Factor, Polynomials, as_factor
from readlab.expressions.syntax import Call, Constant, Name, Node, deparse, is_short_logical
from readlab.io.columns import column_named

MAX_DEGREE = 25

log = logging.getLogger(__name__)


def _truth(values: np.ndarray, missing: np.ndarray) -> pd.Series:
    return pd.Series(
        pd.arrays.BooleanArray(np.atleast_1d(values).astype(bool), np.atleast_1d(missing))
    )


def _comparison(compare: np.ufunc) -> Callable[..., pd.Series]:
    return lambda x, y: _truth(compare(x, y), np.isnan(x) | np.isnan(y))


def _logical(x: np.ndarray) -> pd.Series:
    return _truth(x != 0, np.isnan(x))


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": lambda x, y=0: x + y,
    "-": lambda x, y=None: -x if y is None else x - y,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "&": lambda x, y: _logical(x) & _logical(y),
    "|": lambda x, y: _logical(x) | _logical(y),
    "!": lambda x: ~_logical(x),
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "log2": lambda x: np.log2(x),
    "log10": lambda x: np.log10(x),
    "log1p": lambda x: np.log1p(x),
    "exp": lambda x: np.exp(x),
    "sqrt": lambda x: np.sqrt(x),
    "abs": lambda x: np.abs(x),
}
_TEXT = ("string", "categorical")


class Evaluator:
    """Evaluates expressions on a table, each to a Series, a Factor, a matrix or a constant.

    `learned` keeps what scale() and poly() took from the first table, for use on later ones.
    """

    def __init__(self, table: pd.DataFrame, learned: dict[Node, Any]) -> None:
        self.table = table
        self.learned = learned
        self.functions: dict[str, Callable[..., Any]] = {
            "(": lambda call, x: x,
            "I": lambda call, x: x,
            "c": lambda call, *values: list(values),
            "scale": self._scale,
            "poly": self._poly,
            "factor": self._factor,
            "as.factor": self._factor,
            "relevel": self._relevel,
            "as.numeric": lambda call, x: self._numbers(x, call.arguments[0]),
            "ifelse": self._ifelse,
            "is.na": lambda call, x: pd.Series(is_missing(x)),
            **dict.fromkeys(("==", "!=", "%in%"), self._equal),
        }

    def value(self, node: Node) -> Any:
        if isinstance(node, Constant):
            return node.value
        if isinstance(node, Name):
            return column(self.table, node.text)
        if node.function in _ARITHMETIC:
            return self._apply(node, _ARITHMETIC[node.function], self.numbers)
        if node.function in self.functions:
            return self._apply(node, self.functions[node.function], self.value, node)
        names = [name for name in [*_ARITHMETIC, *self.functions] if name[0].isalpha()]
        raise unknown("formula function", node.function, names)

    def knows(self, function: str) -> bool:
        return function in _ARITHMETIC or function in self.functions

    def numbers(self, node: Node) -> np.ndarray:
        """The value as floats, with NaN where it is missing."""
        return self._numbers(self.value(node), node)

    def variable(self, node: Node) -> np.ndarray | Factor:
        """A predictor: text and truth values make a factor, as in R."""
        value = self._per_row(node)
        if isinstance(value, pd.Series) and not _is_numeric(value) and value.dtype.kind not in "mM":
            factor = as_factor(value)
            if value.dtype != "category":
                _refuse_numbers_as_text(factor, node)
            return factor
        return value if isinstance(value, Factor) else self._numbers(value, node)

    def factor(self, node: Node) -> Factor:
        value = self._per_row(node)
        if isinstance(value, np.ndarray) and value.ndim > 1:
            raise ReadlabError(f"{deparse(node)} has several columns, and cannot be a factor.")
        return _to_factor(value)

    def _per_row(self, node: Node) -> Any:
        value = self.value(node)
        per_row = value.codes if isinstance(value, Factor) else value
        if getattr(per_row, "shape", ())[:1] != (len(self.table),):
            raise ReadlabError(f"{deparse(node)} does not give a value for each row.")
        return value

    def _apply(self, call: Call, function: Callable, evaluate: Callable, *first: Call) -> Any:
        positional: list[Any] = list(first)
        named = {}
        for keyword, node in zip(call.keywords or ("", ""), call.arguments, strict=False):
            value = node == Name("T") if is_short_logical(call, node) else evaluate(node)
            if keyword:
                named[keyword] = value
            else:
                positional.append(value)
        try:
            if call.keywords:
                signature(function).bind(*positional, **named)
            with np.errstate(all="ignore"):
                return function(*positional, **named)
        except ReadlabError:
            raise
        except (TypeError, ValueError) as error:
            raise ReadlabError(f"The arguments of {deparse(call)} do not fit: {error}.") from error

    def _numbers(self, value: Any, node: Node) -> np.ndarray:
        if isinstance(value, pd.Series) and (_is_numeric(value) or infer_dtype(value) == "boolean"):
            return value.to_numpy(float, na_value=np.nan)
        if isinstance(value, np.ndarray | np.generic | float | bool):
            numbers = np.asarray(value, float)
            return numbers[:, 0] if numbers.shape[1:] == (1,) else numbers
        example = ""
        if isinstance(value, pd.Series | Factor):
            levels = _to_factor(value).levels
            example = f" such as {(_words_among(levels) or levels or [''])[0]!r}"
        raise ReadlabError(f"{deparse(node)} must be numbers, but holds text or levels{example}.")

    def _scale(self, call: Call, x: Any, center: Any = True, scale: Any = True) -> np.ndarray:
        x = self._numbers(x, call.arguments[0])
        if call not in self.learned:
            sample = x[np.isfinite(x)]
            shift = sample.sum() / len(sample) if center is True else float(center)
            spread = np.sqrt(np.sum((sample - shift) ** 2) / (len(sample) - 1))
            if scale is True and len(sample) and np.ptp(sample) == 0:
                raise ReadlabError(f"Cannot compute {deparse(call)}: its argument is constant.")
            self.learned[call] = shift, spread if scale is True else float(scale) or 1.0
        shift, spread = self.learned[call]
        return (x - shift) / spread

    def _poly(self, call: Call, x: Any, degree: float = 1.0, *, raw: bool = False) -> np.ndarray:
        x = self._numbers(x, call.arguments[0])
        if not isinstance(degree, float) or degree not in range(1, MAX_DEGREE + 1):
            raise ReadlabError(f"The degree in {deparse(call)} must be from 1 to {MAX_DEGREE}.")
        if raw:
            return x[:, None] ** np.arange(1, degree + 1)
        if call not in self.learned:
            sample = x[np.isfinite(x)]
            if len(pd.unique(sample)) <= degree:
                raise ReadlabError(f"{deparse(call)} needs more distinct values than its degree.")
            self.learned[call] = Polynomials.over(sample, int(degree))
        return self.learned[call](x)

    def _factor(self, call: Call, x: Any, levels: Any = None) -> Factor:
        factor = _to_factor(x)
        if levels is None:
            return factor
        labels = _labels(levels)
        used = factor.take(factor.codes >= 0).levels
        if left_out := [level for level in used if level not in labels]:
            raise ReadlabError(f"{deparse(call)} leaves out the level {left_out[0]!r}.")
        return factor.with_levels(labels)

    def _relevel(self, call: Call, x: Any, ref: Any) -> Factor:
        if not isinstance(ref, str):  # R would take a number as a position, not as a level.
            raise ReadlabError(f"In {deparse(call)}, put the reference level in quotes.")
        factor, (first,) = _to_factor(x), _labels(ref)
        if not self.learned.setdefault(call, first in factor.levels):
            raise unknown(f"level of {deparse(call.arguments[0])} called", first, factor.levels)
        levels = [first] + [level for level in factor.levels if level != first]
        return replace(factor.with_levels(levels), ordered=False)

    def _ifelse(self, call: Call, test: Any, yes: Any, no: Any) -> np.ndarray | pd.Series:
        test = self._numbers(test, call.arguments[0])
        if isinstance(yes, str) and isinstance(no, str):
            return pd.Series(np.where(test, yes, no)).mask(np.isnan(test))
        chosen = np.where(test, self._numbers(yes, call), self._numbers(no, call))
        return np.where(np.isnan(test), np.nan, chosen)

    def _equal(self, call: Call, left: Any, right: Any) -> pd.Series:
        if isinstance(left, str):
            left, right = right, left
        if isinstance(right, list) and len(right) > 1 and call.function != "%in%":
            raise ReadlabError(f"{deparse(call)} compares with several values. Use %in%.")
        if _is_text(left) and _is_text(right):
            first, second = _to_factor(left), _to_factor(right)
            same = first.codes == second.with_levels(first.levels).codes
            equal = _truth(same, (first.codes < 0) | (second.codes < 0))
        elif isinstance(right, str | list) or _is_text(left) or call.function == "%in%":
            factor = _to_factor(left)
            named = self._levels_named(call, factor, right)
            equal = _truth(factor.with_levels(named).codes >= 0, factor.codes < 0)
        else:
            equal = _comparison(np.equal)(self._numbers(left, call), self._numbers(right, call))
        if call.function == "%in%":
            return equal.fillna(False)
        return ~equal if call.function == "!=" else equal

    def _levels_named(self, call: Call, factor: Factor, constants: Any) -> list[str]:
        """The levels that some constants stand for. The number 3 stands for "03" as well."""
        levels = pd.Series(factor.levels, dtype=object)
        numbers, named = pd.to_numeric(levels, errors="coerce"), []
        for constant in constants if isinstance(constants, list) else [constants]:
            (label,) = _labels(constant)
            matches = levels == label
            if not isinstance(constant, str):
                matches |= numbers == float(constant)
            if not matches.any() and call not in self.learned:
                if call.function != "%in%":
                    raise unknown(f"value in {deparse(call)} called", label, factor.levels[:200])
                log.warning("No row has the value %r in %s.", label, deparse(call))
            named += levels[matches].tolist()
        self.learned[call] = True  # A later table need not have every value.
        return named


def is_missing(value: Any) -> np.ndarray:
    missing = value.codes < 0 if isinstance(value, Factor) else np.asarray(pd.isna(value))
    return np.asarray(missing.any(axis=1)) if missing.ndim > 1 else missing


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """The column of this name, in which case and spaces do not count."""
    values = table[name if name in table.columns else column_named(table.columns, name)]
    if isinstance(values, pd.DataFrame):
        raise ReadlabError(f"The table has several columns called {name!r}.")
    return values


def _is_numeric(values: pd.Series) -> bool:
    return infer_dtype(values) in ("floating", "integer", "mixed-integer-float", "decimal", "empty")


def _is_text(value: Any) -> bool:
    is_series = isinstance(value, pd.Series)
    return isinstance(value, Factor) or (is_series and infer_dtype(value) in _TEXT)


def _to_factor(value: Any) -> Factor:
    return value if isinstance(value, Factor) else as_factor(pd.Series(value))


def _labels(constants: Any) -> list[str]:
    """Constants as the levels that they name, in the order given."""
    listed = constants if isinstance(constants, list) else [constants]
    factor = as_factor(pd.Series([np.asarray(constant).item() for constant in listed]))
    return list(dict.fromkeys(factor.levels[code] for code in factor.codes))


def _words_among(levels: list[str]) -> list[str]:
    numbers = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce")
    return [level for level, number in zip(levels, numbers, strict=True) if pd.isna(number)]


def _refuse_numbers_as_text(factor: Factor, node: Node) -> None:
    """A numeric column with a stray mark is read as text, and must not pass for a factor."""
    words = _words_among([level.replace(",", "").rstrip(" %") for level in factor.levels])
    if len(factor.levels) - len(words) > min(len(words), 10):
        marks = _words_among(factor.levels)
        cause = f"but also the text {marks[0]!r}" if marks else "stored as text"
        raise ReadlabError(
            f"{deparse(node)} holds numbers, {cause}. Make the column numeric, or write "
            f"factor({deparse(node)}) if it is categorical."
        )
