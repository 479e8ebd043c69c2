"""The reference grid: the model's predictions for every combination of its factors' levels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from readlab.errors import ReadlabError, unknown
from readlab.expressions.factors import as_factor, level_name
from readlab.expressions.syntax import Call, Name, Node, names_in
from readlab.expressions.values import column
from readlab.io.columns import plain
from readlab.stats.formula.design import Design, predictor_nodes
from readlab.stats.mixed.basis import Basis
from readlab.stats.mixed.estimates import Estimates

MAX_ROWS = 200_000

At = Mapping[str, Any]
"""For each of some predictors, the value or the values at which to hold it."""


class Grid:
    """`values` has each predictor's values, by its name in the formula.

    As in emmeans, they are a factor's levels, both values of a number that has only two, and
    any other number's mean. `graded` names those other numbers.
    """

    def __init__(self, design: Design, solution: Estimates, at: At | None = None) -> None:
        self.design, self.solution = design, solution
        nodes = predictor_nodes(design.encoder.formula, random=False)
        self.factors = {name for node in nodes if self._is_factor(node) for name in names_in(node)}
        self.values: dict[str, list[Any]] = {}
        self.graded = set()
        for name in dict.fromkeys(name for node in nodes for name in names_in(node)):
            values = column(design.table, name).dropna()
            is_number = is_numeric_dtype(values) and not is_bool_dtype(values)
            if is_number and name not in self.factors and values.nunique() > 2:
                self.graded.add(name)
                self.values[name] = [float(values.mean())]
            else:
                rows = np.unique(as_factor(values).codes, return_index=True)[1]
                self.values[name] = values.iloc[rows].tolist()
        for name, chosen in (at or {}).items():
            self.values[self.named(name)] = self._chosen(
                self.named(name), np.ravel(chosen).tolist()
            )

    def named(self, name: str) -> str:
        """The predictor's name as the formula spells it."""
        name = name.strip().strip("`")
        alike = [known for known in self.values if plain(known) == plain(name)]
        if not alike:
            raise unknown("predictor among the fixed effects called", name, self.values)
        return name if name in alike else alike[0]

    def cells(
        self, names: Sequence[str], values: At | None = None
    ) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """Each combination of `names`, its mean row of the fixed-effects matrix, and its offset.

        The first name varies fastest. `values` replace the grid's own.
        """
        if len(set(names)) < len(names):
            raise ReadlabError(f"A predictor can be named only once, unlike in {', '.join(names)}.")
        spread = {name: self.values[name] for name in [*names, *self.values]} | dict(values or {})
        sizes = [len(each) for each in spread.values()]
        if prod(sizes) > MAX_ROWS:
            raise ReadlabError(
                f"The factors have {prod(sizes):,} combinations; the limit for marginal means is "
                f"{MAX_ROWS:,}. Hold some at one level, with `at`."
            )
        places = np.unravel_index(np.arange(prod(sizes)), sizes, order="F")
        table = pd.DataFrame(
            {name: pd.Series(spread[name]).array[i] for name, i in zip(spread, places, strict=True)}
        )
        coded = self.design.encoder.encode(table, slice(None), random=False)
        count = prod(sizes[: len(names)])
        rows = coded.fixed.values.reshape(-1, count, len(coded.fixed.names)).mean(axis=0)
        return table[list(names)][:count], rows, coded.offset.reshape(-1, count).mean(axis=0)

    def is_estimable(self, rows: np.ndarray) -> np.ndarray:
        """Whether the data determine each combination. They do not, say, for an empty cell."""
        rounding = 1e-6 * (np.abs(rows) @ np.abs(self._unknown)) + 1e-9
        return np.all(np.abs(rows @ self._unknown) <= rounding, axis=1)

    @cached_property
    def _unknown(self) -> np.ndarray:
        """The directions in which the coefficients can move without changing a fitted value."""
        matrix = self.design.predictors.fixed.values
        dropped = [i for i in range(matrix.shape[1]) if i not in self.solution.kept]
        directions = np.eye(matrix.shape[1])[:, dropped]
        if not dropped:
            return directions
        transform = Basis.of(matrix).transform
        return directions - transform @ ((matrix @ transform).T @ matrix[:, dropped]) / len(matrix)

    def _is_factor(self, node: Node) -> bool:
        is_recoded = isinstance(node, Call) and node.function in ("factor", "as.factor", "relevel")
        return is_recoded or (
            isinstance(node, Name) and bool(self.design.encoder.factors.get(node))
        )

    def _chosen(self, name: str, values: list[Any]) -> list[Any]:
        if name in self.graded:
            try:
                return [float(value) for value in values]
            except ValueError:
                raise ReadlabError(f"{name} can be held only at numbers, not {values}.") from None
        levels = {level_name(level): level for level in self.values[name]}
        for value in values:
            if level_name(value) not in levels:
                raise unknown(f"level of {name} called", level_name(value), levels)
        return [levels[level_name(value)] for value in values]
