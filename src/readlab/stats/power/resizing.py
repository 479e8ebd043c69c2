"""A pilot's design with other numbers of readers or items.

Each new member is a copy of one of the pilot's: the same rows, under a new name. So the copy keeps
its list of the Latin square, its covariates and its share of missing data.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from readlab.corpus.levels import Unit
from readlab.errors import ReadlabError
from readlab.expressions.factors import Factor
from readlab.stats.formula.design import Design

MAX_ROWS = 5_000_000
_MOST_VALUES = 8  # Of a column that codes a design's conditions.


def resized(design: Design, group: str, size: int) -> Design:
    """The design with `size` members of a random term's group."""
    units = {term.group: _as_unit(term.factor) for term in design.predictors.random}
    unit = units[group]
    if size < 2 or size * len(unit.codes) / unit.count > MAX_ROWS:
        raise ReadlabError(
            f"{group} needs at least 2 members, and few enough for {MAX_ROWS:,} rows, not {size:,}."
        )
    rounds, rest = divmod(size, unit.count)
    crossed = [
        other for other in units.values() if not (other.lies_in(unit) or unit.lies_in(other))
    ]
    chosen = _balanced_choice(unit, _cells(design, crossed[:1]), rest)
    parts = [np.arange(len(unit.codes))] * rounds + [np.flatnonzero(np.isin(unit.codes, chosen))]
    copy = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    larger = design.take(np.concatenate(parts))
    # What lies within a member, as a word does in its sentence, is new in each copy as well.
    random = [
        replace(term, factor=_renamed(term.factor, copy))
        if units[term.group].lies_in(unit)
        else term
        for term in larger.predictors.random
    ]
    return replace(larger, predictors=replace(larger.predictors, random=random))


def _as_unit(factor: Factor) -> Unit:
    return Unit("reading", (), factor.codes, len(factor.levels))


def _renamed(factor: Factor, copy: np.ndarray) -> Factor:
    codes, members = pd.factorize(copy * len(factor.levels) + factor.codes, sort=True)
    return Factor(codes, [str(member) for member in members])


def _cells(design: Design, crossed: list[Unit]) -> np.ndarray:
    """A number for each combination of conditions with a member of the crossed groups."""
    coding = [x for x in design.predictors.fixed.values.T if len(np.unique(x)) <= _MOST_VALUES]
    columns = np.column_stack([np.zeros(len(design.rows)), *coding, *(u.codes for u in crossed)])
    return np.unique(columns, axis=0, return_inverse=True)[1].ravel()


def _balanced_choice(unit: Unit, cells: np.ndarray, count: int) -> list[int]:
    """Members that fill the cells evenly, which takes a Latin square's lists in turn."""
    filled = sparse.csr_array((np.ones(len(cells)), (unit.codes, cells)))
    sizes, overlap = filled.sum(axis=1), np.zeros(unit.count)
    chosen: list[int] = []
    for _ in range(count):
        chosen.append(int(overlap.argmin()))
        overlap += filled @ filled[[chosen[-1]]].toarray()[0] / sizes
        overlap[chosen[-1]] = np.inf
    return chosen
