"""Model matrices, with R's rules for which factors take contrasts and how columns are named."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from readlab.errors import ReadlabError
from readlab.expressions.factors import Factor
from readlab.expressions.syntax import Node, deparse, names_in
from readlab.io.columns import plain
from readlab.stats.formula.contrasts import Contrasts, contrast_matrix
from readlab.stats.formula.terms import Term, Terms, term_name

MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000
INTERCEPT = "(Intercept)"

Variables = Mapping[Node, np.ndarray | Factor]


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray  # Rows × columns.
    names: list[str]
    terms: list[Term]  # The term of each column; the intercept's is empty.

    def columns(self) -> list["Matrix"]:
        """Each column as a matrix of its own."""
        labels = enumerate(zip(self.names, self.terms, strict=True))
        return [Matrix(self.values[:, [i]], [name], [term]) for i, (name, term) in labels]


def model_matrix(
    terms: Terms, variables: Variables, rows: int, contrasts: Contrasts, scheme: str | None = None
) -> Matrix:
    """The columns for `terms`. In an interaction, the first variable's columns vary fastest.

    A `scheme` replaces every factor's contrasts. "indicators" gives each level a column.
    """
    names = [INTERCEPT] * terms.intercept
    owners: list[Term] = [()] * terms.intercept
    recipes: list[list[tuple[np.ndarray | Factor, np.ndarray | None]]] = []
    needs_baseline = not terms.intercept
    for position, term in enumerate(terms.terms):
        recipe, labels = [], []
        for node in term:
            value, weights = variables[node], None
            if isinstance(value, Factor):
                margin = set(term) - {node}
                has_margin = not margin or any(margin <= set(t) for t in terms.terms[:position])
                full = needs_baseline or not has_margin or scheme == "indicators"
                weights, suffixes = _weights(
                    node, value, full, scheme or scheme_for(node, contrasts)
                )
                needs_baseline = False
            else:
                width = value.shape[1] if value.ndim == 2 else 1
                suffixes = [str(i + 1) for i in range(width)] if width > 1 else [""]
            recipe.append((value, weights))
            labels.append([deparse(node) + suffix for suffix in suffixes])
        _check_width(len(names) + prod(map(len, labels)), term_name(term))
        names += reduce(lambda left, right: [f"{a}:{b}" for b in right for a in left], labels)
        owners += [term] * (len(names) - len(owners))
        recipes.append(recipe)

    if rows * len(names) > MAX_CELLS:
        raise ReadlabError(
            f"The model has {len(names):,} columns and {rows:,} rows; the limit is {MAX_CELLS:,} "
            "cells in all."
        )
    values = np.ones((rows, len(names)), order="F")
    start = int(terms.intercept)
    for recipe in recipes:
        block = reduce(_products, (_columns(value, weights) for value, weights in recipe))
        values[:, start : start + block.shape[1]] = block
        start += block.shape[1]
    return Matrix(values, names, owners)


def scheme_for(node: Node, contrasts: Contrasts) -> Any:
    """The contrasts given for this variable, under its own name or its one column's."""
    columns = names_in(node)
    for name in [deparse(node), *(columns if len(columns) == 1 else [])]:
        alike = [key for key in contrasts if plain(key) == plain(name)]
        if alike:
            return contrasts[name if name in alike else alike[0]]
    return None


def _weights(node: Node, factor: Factor, full: bool, scheme: Any) -> tuple[np.ndarray, list[str]]:
    name = deparse(node)
    _check_width(len(factor.levels), name)
    if len(factor.levels) < 2:
        raise ReadlabError(f"{name} is constant: it is {factor.levels[0]!r} in every row used.")
    if full:
        return np.eye(len(factor.levels)), factor.levels
    return contrast_matrix(name, factor, scheme)


def _check_width(width: int, term: str) -> None:
    if width > MAX_COLUMNS:
        raise ReadlabError(
            f"With {term} the model has {width:,} columns; the limit is {MAX_COLUMNS:,}. "
            "A factor with many levels belongs in a random term, as in (1 | word)."
        )


def _columns(value: np.ndarray | Factor, weights: np.ndarray | None) -> np.ndarray:
    if isinstance(value, Factor):
        assert weights is not None
        return weights[value.codes]
    return value.reshape(len(value), -1)


def _products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (right[:, :, None] * left[:, None, :]).reshape(len(left), -1)
