"""The one syntax for choosing rows and deriving columns.

A condition is an R expression, such as `rt > 0 & cond %in% c("a", "b")`. Text after `==` or `!=`
needs no quotation marks, as in `region == RCVerb`. A condition that is a single comparison needs
no backticks either, and its text may hold any signs, as in `word == dogs'`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, NamedTuple

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from pydantic import AfterValidator

from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import Factor
from readlab.expressions.syntax import Call, Constant, Name, Node, names_in, parse
from readlab.expressions.values import Evaluator, column
from readlab.io.columns import plain, with_numbers

_COMPARISON = re.compile(r"\s*([^=!<>]+?)\s*(==|!=|<=|>=|<|>)\s*([^=<>\s].*?)\s*")
_QUOTED = re.compile(r"""^(['"])(.*)\1$""")
# A left side such as `word-length` or `RT (ms)` is more likely a header than arithmetic.
_HEADER = re.compile(r"[\w.]+(-[\w.]+)+|[^()]+ \(.*\)")
_EQUALITIES = ("==", "!=")
_TRUTHS = {"true": True, "false": False}


class Parts(NamedTuple):
    column: str
    comparison: str
    value: str


def _checked(condition: str) -> str:
    condition_columns([condition])
    return condition


Condition = Annotated[str, AfterValidator(_checked)]


def condition_columns(conditions: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """The columns that the conditions read, each once.

    A bare word after `==` can be a column or a value. It counts only if it is among `known`.
    """
    names = set(map(plain, known))
    return list(dict.fromkeys(name for each in conditions for name in _columns(each, names)))


def select(table: pd.DataFrame, conditions: list[str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows that meet every condition, and how many each one removed in turn."""
    kept = pd.Series(True, index=table.index)
    removed = {}
    for condition in conditions:
        met = meets(table, condition)
        removed[f"not {condition}"] = int((kept & ~met).sum())
        kept &= met
        if not kept.any():
            raise ReadlabError(f"No row meets the condition {condition!r}.")
    return table[kept], removed


def meets(table: pd.DataFrame, condition: str) -> pd.Series:
    """Whether each row meets the condition. As in R, a comparison with a missing value fails."""
    holds = derive(table, condition)
    if not is_bool_dtype(holds):
        raise _not_a_condition(condition)
    return pd.Series(holds.to_numpy(bool, na_value=False), table.index)


def derive(table: pd.DataFrame, expression: str) -> pd.Series:
    """The value in each row of an expression such as `FPFix == 0` or `TFT - FPRT`.

    It is missing where a value that it needs is. The expression is data: no code in it is run.
    """
    tree = _single_comparison(table, expression) or _resolved(parse(expression), table, expression)
    value = Evaluator(table, {}).value(tree)
    if isinstance(value, Factor):
        value = pd.Categorical.from_codes(value.codes, pd.Index(value.levels))
    if getattr(value, "shape", ()) != (len(table),):
        raise ReadlabError(f"{expression!r} does not give one value for each row.")
    return pd.Series(value.array if isinstance(value, pd.Series) else value, table.index)


def _parts(condition: str) -> Parts | None:
    match = _COMPARISON.fullmatch(condition)
    return Parts(*match.groups()) if match else None


def _parsed(text: str) -> Node | None:
    try:
        return parse(text)
    except ReadlabError:
        return None


def _not_a_condition(text: str) -> ReadlabError:
    return ReadlabError(f"{text!r} is not a condition on rows such as 'rt > 100' or 'region == V'.")


def _columns(condition: str, known: set[str]) -> list[str]:
    tree, parts = _parsed(condition), _parts(condition)
    if parts and not tree:
        return [parts.column]
    if not tree or not names_in(tree):
        raise _not_a_condition(condition)
    if parts and not isinstance(_parsed(parts.column), Name):
        is_header = plain(parts.column) in known if known else _HEADER.fullmatch(parts.column)
        if is_header:
            return [parts.column]
    certain = _certain_columns(tree)
    return [name for name in names_in(tree) if name in certain or plain(name) in known]


def _certain_columns(node: Node) -> set[str]:
    match node:
        case Call("==" | "!=" | "%in%", (left, _)) if names_in(left):
            return _certain_columns(left)
        case Call(_, arguments):
            return {name for part in arguments for name in _certain_columns(part)}
    return {name for name in names_in(node) if name.lower() not in _TRUTHS}


def _has(table: pd.DataFrame, name: str) -> bool:
    return name in table or plain(name) in map(plain, table.columns)


def _single_comparison(table: pd.DataFrame, condition: str) -> Node | None:
    """The tree of `column == value` and the like, or None if the condition is more than that."""
    parts = _parts(condition)
    if not parts or not _has(table, parts.column):
        return None
    name, comparison, text = parts
    values, value = column(table, name), _QUOTED.sub(r"\2", text)
    if comparison not in _EQUALITIES:
        # Text has no order: as text, trial 10 would come before trial 5.
        with_numbers(table, [name])
    if is_numeric_dtype(values):
        try:
            return Call(comparison, (Name(name), Constant(float(_TRUTHS.get(text.lower(), text)))))
        except ValueError:
            pass
    elif _is_value(table, name, value, is_quoted=value != text):
        return Call(comparison, (Name(name), Constant(value)))
    if _is_expression(table, condition):
        return None
    if is_numeric_dtype(values):
        raise ReadlabError(f"{name} holds numbers, and {text!r} is not one, nor a column.")
    raise unknown(name, value, values.dropna().unique())


def _is_expression(table: pd.DataFrame, condition: str) -> bool:
    """Whether what follows the first comparison is R, rather than a mistyped value."""
    if re.search(r"\s[&|]\s|[&|].*[=<>%]", condition):
        return True
    match _parsed(condition):
        case None:
            return False
        case Call("==" | "!=" | "<" | "<=" | ">" | ">=", (_, right)):
            functions = [right.function] if isinstance(right, Call) and right.keywords else []
            return all(map(Evaluator(table, {}).knows, functions)) and all(
                _has(table, name) or name.lower() in _TRUTHS for name in names_in(right)
            )
    return True


def _is_value(table: pd.DataFrame, name: str, text: str, is_quoted: bool = False) -> bool:
    """Whether `text` stands for a value of the column `name`, and not for another column."""
    values = column(table, name)
    if is_numeric_dtype(values) or not values.eq(text).any():
        return False
    if not is_quoted and _has(table, text) and plain(text) != plain(name):
        other = column(table, text)
        if not is_numeric_dtype(other) and values.astype("str").eq(other.astype("str")).any():
            raise ReadlabError(
                f'{text} is both a value of {name} and a column. Write "{text}" for the value, '
                f"or `{text}` for the column."
            )
    return True


def _resolved(node: Node, table: pd.DataFrame, source: str) -> Node:
    """The tree, with constants in the place of the bare words that are values."""

    def operand(part: Node, left: Node) -> Node:
        match part, left:
            case Call("c", members), _:
                return replace(part, arguments=tuple(operand(each, left) for each in members))
            case Name(text), Name(name) if f"`{text}`" not in source and _has(table, name):
                if _is_value(table, name, text):
                    return Constant(text)
                is_text = not is_numeric_dtype(column(table, name))
                if is_text and not _has(table, text) and text.lower() not in _TRUTHS:
                    return Constant(text)
        return _resolved(part, table, source)

    match node:
        case Call("==" | "!=" | "%in%", (left, right)):
            return replace(node, arguments=(_resolved(left, table, source), operand(right, left)))
        case Call(_, arguments):
            return replace(node, arguments=tuple(_resolved(a, table, source) for a in arguments))
        case Name(text) if text.lower() in _TRUTHS and not _has(table, text):
            return Constant(_TRUTHS[text.lower()])
    return node
