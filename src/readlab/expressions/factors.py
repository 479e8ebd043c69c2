"""Categorical variables: their levels, in R's order, and orthogonal polynomials."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readlab.expressions.syntax import as_label

_SIGNS = {sign: rank for rank, sign in enumerate("\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$")}


@dataclass(frozen=True)
class Factor:
    codes: np.ndarray  # Positions in `levels`, or -1 where the value is missing.
    levels: list[str]
    ordered: bool = False

    def take(self, rows: np.ndarray | slice) -> "Factor":
        """These rows, none of them missing, without the levels that no longer occur."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.levels)) > 0
        if used.all():
            return replace(self, codes=codes)
        levels = [self.levels[position] for position in np.flatnonzero(used)]
        return Factor((np.cumsum(used) - 1)[codes], levels, self.ordered)

    def with_levels(self, levels: list[str]) -> "Factor":
        """The same values under another list of levels. Values outside it become missing."""
        position = {level: code for code, level in enumerate(levels)}
        codes = np.array([position.get(level, -1) for level in self.levels] + [-1])
        return Factor(codes[self.codes], levels, self.ordered)


def factorize(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """As pd.factorize. Text is slow to hash and ids come in long runs, so a run is hashed once."""
    if not isinstance(values.dtype, pd.StringDtype) or values.dtype.na_value is pd.NA:
        return pd.factorize(values)
    is_new = np.ones(len(values), bool)
    is_new[1:] = values.array[1:] != values.array[:-1]
    codes, uniques = pd.factorize(values[is_new])
    return codes[is_new.cumsum() - 1], uniques


def as_factor(values: pd.Series) -> Factor:
    """A categorical column keeps its order; numbers sort by size, and text as in a dictionary."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, ordered = values.cat.codes.to_numpy(np.intp), bool(values.cat.ordered)
        labels = [level_name(value) for value in values.cat.categories.tolist()]
        return Factor(codes, labels, ordered).with_levels(list(dict.fromkeys(labels)))
    codes, uniques = factorize(values)
    found = uniques.tolist()
    labels = [level_name(value) for value in found]
    if all(isinstance(value, int | float) for value in found):
        levels = [labels[position] for position in np.argsort(found)]
    else:
        levels = sorted(labels, key=_collation_key)
    return Factor(codes, labels).with_levels(list(dict.fromkeys(levels)))


def level_name(value: object) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    # An identifier is the same level whether its column was read as integers or as floats.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else as_label(value)


def _collation_key(text: str) -> tuple[list[int], str, str]:
    """R's order in an English locale: signs, digits, letters; then accents; then lower case."""
    accented = unicodedata.normalize("NFD", text.casefold())
    bare = [_SIGNS.get(c, ord(c) + len(_SIGNS)) for c in accented if not "\u0300" <= c <= "\u036f"]
    return bare, accented, text.swapcase()


def lookalikes(levels: list[str]) -> list[str]:
    """The first two levels, if any, that differ only in case, width, spaces or a final stop."""
    seen: dict[str, str] = {}
    for level in levels:
        key = unicodedata.normalize("NFKC", level).casefold().strip().rstrip(".")
        if seen.setdefault(key, level) != level:
            return [seen[key], level]
    return []


def interact(first: Factor, second: Factor) -> Factor:
    """The combinations that occur, as R's `first:second` names and orders them."""
    width = len(second.levels)
    codes, pairs = pd.factorize(first.codes * width + second.codes, sort=True)
    # Escaping keeps "a:b" with "c" apart from "a" with "b:c".
    inner = [level.replace(":", "\\:") for level in second.levels]
    return Factor(codes, [f"{first.levels[p // width]}:{inner[p % width]}" for p in pairs.tolist()])


@dataclass(frozen=True)
class Polynomials:
    """Polynomials that are orthonormal over a sample, kept as their three-term recurrence."""

    centres: list[float]
    norms: list[float]

    @classmethod
    def over(cls, sample: np.ndarray, degree: int) -> "Polynomials":
        centres, norms = [], [float(np.sqrt(len(sample)))]
        previous, current = np.zeros(len(sample)), np.full(len(sample), 1 / norms[0])
        for _ in range(degree):
            centres.append(float(np.sum(sample * current**2)))
            following = (sample - centres[-1]) * current - norms[-1] * previous
            norms.append(float(np.sqrt(np.sum(following**2))))
            previous, current = current, following / norms[-1]
        return cls(centres, norms)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        columns = [np.zeros(len(x)), np.full(len(x), 1 / self.norms[0])]
        for centre, last, norm in zip(self.centres, self.norms, self.norms[1:], strict=False):
            columns.append(((x - centre) * columns[-1] - last * columns[-2]) / norm)
        return np.column_stack(columns[2:])
