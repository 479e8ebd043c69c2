"""The random-effects matrix Z, kept as a few columns and a level code for each group.

A vector of all effects runs group by group, level by level, then column by column. Z'Z is a list
of small dense blocks for each pair of groups, one for every pair of levels that share a row.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from readlab.errors import ReadlabError
from readlab.stats.formula.design import RandomTerm
from readlab.stats.mixed.basis import Basis

MAX_PARAMETERS = 600
_SMALL_MATRIX = 20_000

Blocks = list[np.ndarray]
"""For each `Pair`, an array of level pairs × first group's columns × second group's columns."""


@dataclass(frozen=True)
class Group:
    codes: np.ndarray
    levels: int
    columns: np.ndarray  # Rows × width; each term's columns are orthonormal.
    span: slice  # Its place in the covariance matrix of all terms.
    effects: slice  # Its place in a vector of all effects.

    @property
    def width(self) -> int:
        return self.columns.shape[1]

    def part(self, effects: np.ndarray) -> np.ndarray:
        """A view of this group's rows, as levels × width × whatever else."""
        return effects[self.effects].reshape(self.levels, self.width, *effects.shape[1:])


@dataclass(frozen=True)
class Pair:
    first: Group
    second: Group
    first_levels: np.ndarray  # Sorted.
    second_levels: np.ndarray
    block_of_row: np.ndarray

    @property
    def is_diagonal(self) -> bool:
        return self.first is self.second


@dataclass(frozen=True)
class Placement:
    """Where a term lies within its group, and the map from internal to original coefficients."""

    group: Group
    within: slice
    transform: np.ndarray

    @property
    def span(self) -> slice:
        start = self.group.span.start
        return slice(start + self.within.start, start + self.within.stop)


class RandomEffects:
    def __init__(self, terms: list[RandomTerm]) -> None:
        by_group: dict[str, list[RandomTerm]] = {}
        for term in terms:
            by_group.setdefault(term.group, []).append(term)
        self.groups: list[Group] = []
        self.size = self.width = 0
        placed: dict[int, Placement] = {}
        for members in sorted(by_group.values(), key=_effect_count, reverse=True):
            placed |= dict(zip(map(id, members), self._add_group(members), strict=True))
        self.placements = [placed[id(term)] for term in terms]
        self.pairs = [_pair(a, b) for i, a in enumerate(self.groups) for b in self.groups[i:]]
        self.rows = len(terms[0].factor.codes)

        free = np.zeros((self.width, self.width), bool)
        for placement in self.placements:
            free[placement.span, placement.span] = True
        self.parameters = np.nonzero(np.tril(free))
        if len(self.parameters[0]) > MAX_PARAMETERS:
            raise ReadlabError(
                f"The random terms have {len(self.parameters[0]):,} variances and correlations; "
                f"the limit is {MAX_PARAMETERS}."
            )
        # The relative variance at which a typical level's effect is shrunk by half.
        self.resolution = np.concatenate([[g.levels / self.rows] * g.width for g in self.groups])

    def _add_group(self, terms: list[RandomTerm]) -> list[Placement]:
        transforms = [_whitening(term) for term in terms]
        ends = np.cumsum([len(transform) for transform in transforms]).tolist()
        places = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        factor, count = terms[0].factor, _effect_count(terms)
        columns = np.empty((len(factor.codes), ends[-1]))
        for term, transform, place in zip(terms, transforms, places, strict=True):
            columns[:, place] = np.dot(term.columns.values, transform)
        span = slice(self.width, self.width + ends[-1])
        effects = slice(self.size, self.size + count)
        group = Group(factor.codes.astype(np.int32), len(factor.levels), columns, span, effects)
        self.groups.append(group)
        self.width, self.size = span.stop, effects.stop
        return [Placement(group, *both) for both in zip(places, transforms, strict=True)]

    def times(self, effects: np.ndarray) -> np.ndarray:
        """Z b."""
        parts = ((g.columns, g.part(effects).take(g.codes, axis=0)) for g in self.groups)
        return np.sum([np.einsum("ij,ij->i", *part) for part in parts], axis=0)

    def transposed_times(self, matrix: np.ndarray) -> np.ndarray:
        """Z' M, for a vector or a matrix with a row for each observation."""
        right = matrix.reshape(self.rows, -1)
        parts = [_sum_products(g.codes, g.levels, g.columns, right) for g in self.groups]
        flat = [part.reshape(len(part) * part.shape[1], *matrix.shape[1:]) for part in parts]
        return np.concatenate(flat)

    def cross_products(self, weights: np.ndarray | None = None) -> Blocks:
        """Z' W Z."""
        return [
            _sum_products(
                p.block_of_row, len(p.first_levels), p.first.columns, p.second.columns, weights
            )
            for p in self.pairs
        ]

    def row_forms(self, blocks: Blocks) -> np.ndarray:
        """The diagonal of Z B Z', for a symmetric B."""
        forms = np.zeros(self.rows)
        for pair, block in zip(self.pairs, blocks, strict=True):
            for column in range(pair.first.width):
                entries = block[:, column].take(pair.block_of_row, axis=0)
                inner = np.einsum("ij,ij->i", entries, pair.second.columns)
                forms += (2 - pair.is_diagonal) * pair.first.columns[:, column] * inner
        return forms

    def blocks_times(self, blocks: Blocks, matrix: np.ndarray) -> np.ndarray:
        """B M, for a symmetric B and a matrix with a row for each effect."""
        product = np.zeros_like(matrix)
        for pair, block in zip(self.pairs, blocks, strict=True):
            first, second = pair.first, pair.second
            if pair.is_diagonal:
                first.part(product)[:] += block @ first.part(matrix)
                continue
            tiles = _as_matrix(pair, block)
            product[first.effects] += tiles @ matrix[second.effects]
            product[second.effects] += tiles.T @ matrix[first.effects]
        return product

    def each_level(self, transform: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """Multiply every level's effects by its group's block of `transform`."""
        matrix = effects.reshape(self.size, -1)
        result = np.empty(matrix.shape)
        for group in self.groups:
            group.part(result)[:] = transform[group.span, group.span] @ group.part(matrix)
        return result.reshape(effects.shape)

    def sandwich(self, transform: np.ndarray, blocks: Blocks) -> Blocks:
        """T' B T, where T holds its group's block of `transform` for every level."""
        result = []
        for pair, block in zip(self.pairs, blocks, strict=True):
            left, right = (transform[g.span, g.span] for g in (pair.first, pair.second))
            half = np.dot(block.reshape(-1, len(right)), right).reshape(block.shape)
            whole = np.dot(half.mT.reshape(-1, len(left)), left)
            result.append(whole.reshape(half.mT.shape).mT)
        return result

    def level_sums(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The diagonal blocks of L R', summed over each group's levels."""
        sums = np.zeros((self.width, self.width))
        left, right = left.reshape(self.size, -1), right.reshape(self.size, -1)
        for g in self.groups:
            sums[g.span, g.span] = _summed(g.part(left), g.part(right))
        return sums

    def level_sums_of_product(self, left: Blocks, right: Blocks) -> np.ndarray:
        """The diagonal blocks of L R, summed over each group's levels, for symmetric L and R."""
        sums = np.zeros((self.width, self.width))
        for pair, a, b in zip(self.pairs, left, right, strict=True):
            sums[pair.first.span, pair.first.span] += _summed(a, b)
            if not pair.is_diagonal:
                sums[pair.second.span, pair.second.span] += _summed(a.mT, b.mT)
        return sums

    def directions(self, scores: np.ndarray) -> np.ndarray:
        """For each covariance parameter, the derivative of the covariance matrix times `scores`."""
        result = np.zeros((self.size, len(self.parameters[0])))
        for parameter, group, a, b in self._parameters_by_group():
            group.part(result)[:, a, parameter] = group.part(scores)[:, b]
            group.part(result)[:, b, parameter] = group.part(scores)[:, a]
        return result

    def _parameters_by_group(self) -> Iterator[tuple[int, Group, int, int]]:
        owners = [group for group in self.groups for _ in range(group.width)]
        for parameter, (a, b) in enumerate(zip(*self.parameters, strict=True)):
            yield parameter, owners[a], a - owners[a].span.start, b - owners[a].span.start


def _summed(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The sum of L R' over two stacks of matrices. np.tensordot is slow to start on small ones."""
    return np.dot(left.mT.reshape(-1, left.shape[1]).T, right.mT.reshape(-1, right.shape[1]))


def _as_matrix(pair: Pair, block: np.ndarray) -> np.ndarray | sparse.bsr_array:
    """A pair's blocks as one matrix. A small one is quicker to make dense than sparse."""
    first, second = pair.first, pair.second
    shape = (first.levels * first.width, second.levels * second.width)
    if shape[0] * shape[1] > _SMALL_MATRIX:
        starts = np.searchsorted(pair.first_levels, np.arange(first.levels + 1))
        return sparse.bsr_array((block, pair.second_levels, starts), shape)
    tiles = np.zeros((first.levels, first.width, second.levels, second.width))
    tiles[pair.first_levels, :, pair.second_levels] = block
    return tiles.reshape(shape)


def _effect_count(terms: list[RandomTerm]) -> int:
    return sum(len(term.factor.levels) * len(term.columns.names) for term in terms)


def _whitening(term: RandomTerm) -> np.ndarray:
    basis = Basis.of(term.columns.values)
    for position, name in enumerate(term.columns.names):
        if position not in basis.kept:
            raise ReadlabError(
                f"The random slope of {name} by {term.group} cannot be estimated: {name} is "
                "constant, or collinear with the other effects in its parentheses."
            )
    return basis.transform


def _pair(first: Group, second: Group) -> Pair:
    if first is second:
        levels = np.arange(first.levels)
        return Pair(first, first, levels, levels, first.codes)
    keys = first.codes.astype(np.int64) * second.levels + second.codes
    block_of_row, found = pd.factorize(keys, sort=True)
    return Pair(first, second, *np.divmod(found, second.levels), block_of_row.astype(np.int32))


def _sum_products(
    bins: np.ndarray,
    count: int,
    left: np.ndarray,
    right: np.ndarray,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """For each bin, the weighted sum over its rows of the outer product of `left` and `right`."""
    sums = np.empty((count, left.shape[1], right.shape[1]))
    starts = np.arange(len(bins) + 1, dtype=np.int32)
    for position, values in enumerate(left.T):
        weighted = np.ascontiguousarray(values) if weights is None else values * weights
        sums[:, position] = sparse.csc_array((weighted, bins, starts), (count, len(bins))) @ right
    return sums
