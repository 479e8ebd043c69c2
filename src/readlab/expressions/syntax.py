"""The part of R's grammar that formulas use: text to a tree, and back to text as R prints it."""

import re
from dataclasses import dataclass

from readlab.errors import ReadlabError

MAX_LENGTH = 20_000
MAX_DEPTH = 200


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Constant:
    value: float | str | bool


@dataclass(frozen=True)
class Call:
    """A function call. As in R, operators and parentheses are calls too."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str, ...] = ()  # One for each argument of a named function; "" if it has none.


Node = Name | Constant | Call

_INFIX = {"~": 1, "|": 2, "||": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_INFIX |= dict.fromkeys(_COMPARISONS, 5) | {"%in%": 8, "%%": 8}
_PREFIX = {"!": 4, "-": 10, "+": 10}
_UNSPACED = {"/", "^", ":", "%%"}
_LOGICAL = {"TRUE": True, "FALSE": False}
# \w alone would split Indic names at their vowel signs.
_NAME = r"(?:[^\W\d]|\.)[\w.\u0300-\u1dff]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?
    | (?P<name>{_NAME}) | `(?P<quoted>[^`]+)` | (?P<string>"[^"]*"|'[^']*')
    | (?P<symbol>\|\||[=!<>]=|%in%|%%|\*\*|[-+*/:^~|&!<>(),=]) | (?P<stray>\S)""",
    re.VERBOSE,
)


def parse(text: str) -> Node:
    """The tree of an R expression. Nothing is evaluated."""
    if len(text) > MAX_LENGTH:
        raise ReadlabError(f"A formula can have at most {MAX_LENGTH:,} characters.")
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    if parser.tokens:
        raise parser.unexpected()
    layer, depth = [tree], 0
    while layer := [part for node in layer if isinstance(node, Call) for part in node.arguments]:
        _check_depth(depth := depth + 1)
    return tree


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ReadlabError(f"A formula can chain or nest at most {MAX_DEPTH} operations.")


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_TOKEN.finditer(text))[::-1]

    def expression(self, weakest: int, depth: int) -> Node:
        """Read on while the operators bind more tightly than `weakest`."""
        _check_depth(depth)
        left = self._operand(depth)
        while _INFIX.get(operator := self._symbol(), 0) > weakest:
            self.tokens.pop()
            if (
                operator in _COMPARISONS
                and isinstance(left, Call)
                and left.function in _COMPARISONS
            ):
                raise ReadlabError(
                    f"Comparisons cannot be chained, as in {self.text!r}. Join them with &, as in "
                    "100 < rt & rt < 400."
                )
            right = self.expression(_INFIX[operator] - (operator == "^"), depth + 1)
            left = Call(operator, (left, right))
        return left

    def _operand(self, depth: int) -> Node:
        symbol = self._symbol()
        if symbol in _PREFIX:
            self.tokens.pop()
            return Call(symbol, (self.expression(_PREFIX[symbol], depth + 1),))
        if self._accept("("):
            inner = self.expression(0, depth + 1)
            self._expect(")")
            return Call("(", (inner,))
        if symbol or not self.tokens or self.tokens[-1]["stray"]:
            raise self.unexpected()
        token = self.tokens.pop()
        if token["number"]:
            return Constant(float(token["number"]))
        if token["string"]:
            return Constant(token["string"][1:-1])
        if token["name"] in _LOGICAL:
            return Constant(_LOGICAL[token["name"]])
        if token["name"] and self._accept("("):
            return self._call(token["name"], depth + 1)
        return Name(token["name"] or token["quoted"])

    def _call(self, function: str, depth: int) -> Call:
        arguments: list[Node] = []
        keywords = []
        while not arguments or self._accept(","):
            argument, keyword = self.expression(0, depth), ""
            if isinstance(argument, Name) and self._accept("="):
                keyword, argument = argument.text, self.expression(0, depth)
            arguments.append(argument)
            keywords.append(keyword)
        self._expect(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def _symbol(self) -> str:
        symbol = self.tokens[-1]["symbol"] if self.tokens else None
        return "^" if symbol == "**" else symbol or ""

    def _accept(self, symbol: str) -> bool:
        found = self._symbol() == symbol
        if found:
            self.tokens.pop()
        return found

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            raise self.unexpected()

    def unexpected(self) -> ReadlabError:
        if not self.tokens:
            return ReadlabError(f"{self.text!r} ends too early: a term or a ')' is missing.")
        token = self.tokens[-1]
        return ReadlabError(
            f"Cannot read {self.text!r}: {token[0]!r} at character {token.start() + 1} is out of "
            "place. A column name with spaces or signs goes in `backticks`."
        )


def deparse(node: Node) -> str:
    """The text that R prints for a tree, which is how lme4 names terms."""
    if isinstance(node, Name):
        plain = re.fullmatch(_NAME, node.text) and not node.text.startswith("_")
        return node.text if plain else f"`{node.text}`"
    if isinstance(node, Constant):
        return f'"{node.value}"' if isinstance(node.value, str) else as_label(node.value)
    parts = [deparse(argument) for argument in node.arguments]
    if node.keywords:
        named = (f"{k} = {p}" if k else p for k, p in zip(node.keywords, parts, strict=True))
        return f"{node.function}({', '.join(named)})"
    if node.function == "(":
        return f"({parts[0]})"
    if len(parts) == 1:
        return node.function + parts[0]
    return (node.function if node.function in _UNSPACED else f" {node.function} ").join(parts)


def as_label(value: object) -> str:
    """A value as R spells it in a name: TRUE, 2 for 2.0, and 1e-04 where that is shorter."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return str(value)
    scientific = re.sub(r"\.?0*e", "e", f"{value:.14e}")
    fixed = f"{value + 0.0:.15g}"
    return scientific if len(scientific) < len(fixed) else fixed


def names_in(node: Node) -> list[str]:
    """The columns that an expression reads, in order of appearance."""
    if not isinstance(node, Call):
        return [node.text] if isinstance(node, Name) else []
    arguments = [a for a in node.arguments if not (node.keywords and is_short_logical(node, a))]
    return list(dict.fromkeys(name for argument in arguments for name in names_in(argument)))


def is_short_logical(call: Call, argument: Node) -> bool:
    """Whether `argument` is the T or F of `scale(x, scale = F)`, which is no column."""
    is_option = call.function in ("scale", "poly") and argument is not call.arguments[0]
    return is_option and argument in (Name("T"), Name("F"))
