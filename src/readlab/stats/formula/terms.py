"""R's algebra of model terms, and lme4's reading of the bars."""

from dataclasses import dataclass, replace

from readlab.errors import ReadlabError
from readlab.expressions.syntax import Call, Constant, Name, Node, deparse, names_in, parse

MAX_TERMS = 1_000

Term = tuple[Node, ...]
"""The variables whose interaction this is; a main effect has one."""


@dataclass(frozen=True)
class Terms:
    intercept: bool
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Bar:
    """Effects that vary, and covary, by the combinations of the variables in `by`.

    If `diagonal`, no two of its columns covary, not even the contrasts of one factor.
    """

    effects: Terms
    by: Term
    group: str
    diagonal: bool = False


@dataclass(frozen=True)
class Formula:
    text: str
    response: Node
    fixed: Terms
    bars: tuple[Bar, ...]
    columns: tuple[str, ...]
    offsets: tuple[Node, ...]


def term_name(term: Term) -> str:
    return ":".join(map(deparse, term))


def columns_of(formula: str) -> list[str]:
    """The table columns that a formula reads, in order of appearance."""
    return list(read_formula(formula).columns)


def read_formula(text: str) -> Formula:
    """Split a formula into its response, its fixed terms and its expanded random terms."""
    match tree := parse(text):
        case Call("~", (_, Call("|" | "||"))):
            raise ReadlabError("A random term needs parentheses, as in y ~ x + (1 | reader).")
        case Call("~", (response, right)) if names_in(response):
            expansion = _Expansion()
            fixed = expansion.terms(right)
        case _:
            raise ReadlabError(f"{text!r} is not a formula such as 'y ~ x + (1 | reader)'.")
    if any(response in term for term in fixed.terms):
        raise ReadlabError(f"The response {deparse(response)} is also among the predictors.")
    bars = [bar for call in expansion.bars for bar in _expand_bar(call)]
    for position, bar in enumerate(bars):
        if any(bar.effects == b.effects and {*bar.by} == {*b.by} for b in bars[:position]):
            raise ReadlabError(f"The formula has the same random effect by {bar.group} twice.")
    columns, offsets = tuple(names_in(tree)), tuple(expansion.offsets)
    return Formula(deparse(tree), response, fixed, tuple(bars), columns, offsets)


_Sets = list[frozenset[Node]]


class _Expansion:
    """Expands one side of a formula, setting its bars and offsets aside."""

    def __init__(self) -> None:
        self.intercept = True
        self.variables: dict[Node, None] = {}
        self.bars: list[Call] = []
        self.offsets: dict[Node, None] = {}

    def terms(self, node: Node) -> Terms:
        by_degree = sorted(self._expand(node, adding=True), key=len)
        terms = tuple(tuple(v for v in self.variables if v in term) for term in by_degree)
        return Terms(self.intercept, terms)

    def _expand(self, node: Node, adding: bool) -> _Sets:
        match node:
            case Constant(0 | 1 as value):
                self.intercept = bool(value) == adding
                return []
            case Call("(" | "+", (inner,)):
                return self._expand(inner, adding)
            case Call("-", (inner,)):
                self._expand(inner, not adding)
                return []
            case Call("|" | "||") | Call("diag", (Call("|" | "||"),)) if adding:
                self.bars.append(node)
                return []
            case Call("offset", (inner,)):
                if not adding:
                    raise ReadlabError("An offset cannot be taken away. Write + offset(-x).")
                self.offsets[inner] = None
                return []
            case Call("-", (left, right)):
                kept, removed = self._expand(left, adding), self._expand(right, not adding)
                return [term for term in kept if term not in removed]
            case Call("+", (left, right)):
                return _distinct(self._expand(left, adding) + self._expand(right, adding))
            case Call("^", (left, Constant(float(power)))) if power >= 1 and power.is_integer():
                return self._power(left, int(power), adding)
            case Call(":" | "*" | "/" | "%in%", (left, right)):
                return _combine(node.function, self._part(left, adding), self._part(right, adding))
            case Name("."):
                raise ReadlabError("'.' for all other columns is not supported: name them.")
            case Name() | Call(keywords=(_, *_)):
                self.variables[node] = None
                return [frozenset([node])]
        raise ReadlabError(
            f"{deparse(node)} is not a model term. Arithmetic goes inside I(), as in I(x/100)."
        )

    def _part(self, node: Node, adding: bool) -> _Sets:
        aside = len(self.bars) + len(self.offsets)
        terms = self._expand(node, adding)
        if len(self.bars) + len(self.offsets) > aside or not terms:
            raise ReadlabError(f"{deparse(node)} cannot be part of an interaction. Add it with +.")
        return terms

    def _power(self, base: Node, power: int, adding: bool) -> _Sets:
        terms = result = self._part(base, adding)
        if len(terms) == 1 and power > 1:
            # R drops the power without a word, which is never what was meant.
            text = f"{deparse(base)}^{power}"
            raise ReadlabError(f"In a formula, {text} is no power. Write I({text}).")
        for _ in range(min(power, len(terms)) - 1):
            result = _combine(":", terms, result)
        return result


def _combine(operator: str, left: _Sets, right: _Sets) -> _Sets:
    if operator == "/":
        return _distinct(left + [term.union(*left) for term in right])
    if operator == "%in%":
        return _distinct([term.union(*right) for term in left])
    products = [a | b for a in left for b in right]
    return _distinct(products if operator == ":" else left + right + products)


def _distinct(terms: _Sets) -> _Sets:
    distinct = list(dict.fromkeys(terms))
    if len(distinct) > MAX_TERMS:
        raise ReadlabError(f"A formula can expand to at most {MAX_TERMS:,} terms.")
    return distinct


def _expand_bar(bar: Call) -> list[Bar]:
    if bar.function == "diag":
        (inner,) = bar.arguments
        assert isinstance(inner, Call)
        return [replace(each, diagonal=True) for each in _expand_bar(replace(inner, function="|"))]
    left, right = bar.arguments
    expansion = _Expansion()
    effects = expansion.terms(left)
    if expansion.bars or expansion.offsets or not (effects.intercept or effects.terms):
        raise ReadlabError(
            f"({deparse(bar)}) is not a random term. Each goes in its own parentheses, as in "
            "y ~ x + (1 + x | reader) + (1 | item)."
        )
    parts = [effects]
    if bar.function == "||":
        parts = [Terms(True, ())] * effects.intercept + [Terms(False, (t,)) for t in effects.terms]
    return [Bar(part, by, name) for part in parts for by, name in _groupings(right)]


def _groupings(node: Node) -> list[tuple[Term, str]]:
    """The grouping factors after a bar, innermost first, with lme4's names for them."""
    match node:
        case Call("(", (inner,)):
            return _groupings(inner)
        case Call(":" | "/", (left, right)):
            outer, inner_groups = _groupings(left), _groupings(right)
            (by, name), (inner_by, inner_name) = outer[0], inner_groups[0]
            if node.function == ":" and len(outer) == len(inner_groups) == 1:
                return [(by + inner_by, f"{name}:{inner_name}")]
            if node.function == "/" and len(inner_groups) == 1:
                wrapped = f"({name})" if len(outer) > 1 else name
                return [(inner_by + by, f"{inner_name}:{wrapped}"), *outer]
        case Name(text):
            return [((node,), text)]
        case Call(keywords=(_, *_)):
            return [((node,), deparse(node))]
    raise ReadlabError(
        f"Cannot group by {deparse(node)}. Write (1 | a), (1 | a:b), (1 | a/b) or "
        "(1 | a) + (1 | b)."
    )
