"""Factorising I + B where groups with thousands of levels cross sparsely, as words and sentences.

Effects are eliminated one by one in minimum-degree order for as long as that is cheap. What is
left, the core, has filled in by then, and goes to LAPACK. One buffer holds the lower triangle:
first the sparse columns, each starting with its diagonal entry, then the core in column order.
"""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.linalg import spilu

from readlab.stats.mixed.cholesky import DenseCholesky, check_dense_size
from readlab.stats.mixed.effects import Blocks, Group, Pair, RandomEffects

_SPARSE_SLOWDOWN = 40  # How much longer an operation takes in the loops below than in LAPACK.


class SparsePattern:
    """The order of elimination, and the place of every entry: the same for all covariances."""

    def __init__(self, effects: RandomEffects) -> None:
        self.size = size = effects.size
        entries = [_entries(pair) for pair in effects.pairs]
        ends = [np.concatenate([part[side].ravel() for part in entries]) for side in (0, 1)]
        graph = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))
        graph = graph + graph.T
        order = _minimum_degree(graph)
        lower = sparse.tril(graph[order][:, order], k=-1, format="csr")
        counts, heaviest = _column_counts(lower.indptr, lower.indices)
        # Any order that keeps children before their parents fills in the same entries.
        lightest_first = np.argsort(heaviest, kind="stable")
        self.order, counts = order[lightest_first], counts[lightest_first]
        cost = _SPARSE_SLOWDOWN * np.cumsum(counts**2.0) + np.arange(size - 1.0, -1, -1) ** 3
        self.leading = leading = int(cost.argmin()) + 1
        self.core = size - leading
        check_dense_size(self.core)

        lower = sparse.tril(graph[self.order][:, self.order], k=-1, format="csr")
        self.starts = np.append(0, np.cumsum(counts[:leading]))
        self.rows = _filled_rows(lower.indptr, lower.indices, self.starts)
        self._keys = np.repeat(np.arange(leading), counts[:leading]) * size + self.rows
        self.rank = np.argsort(self.order)
        self.places = [self._place(self.rank[a], self.rank[b]) for a, b in entries]
        self.diagonal = self._place(np.arange(size), np.arange(size))

    def _place(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        row, column = np.maximum(first, second), np.minimum(first, second)
        in_core = len(self.rows) + (column - self.leading) * self.core + row - self.leading
        in_sparse = np.searchsorted(self._keys, column * self.size + row)
        return np.where(column < self.leading, in_sparse, in_core)

    def core_of(self, buffer: np.ndarray) -> np.ndarray:
        return buffer[len(self.rows) :].reshape((self.core, self.core), order="F")


class SparseCholesky:
    def __init__(self, pattern: SparsePattern, blocks: Blocks) -> None:
        self.pattern = pattern
        self.values = values = np.zeros(len(pattern.rows) + pattern.core**2)
        for places, block in zip(pattern.places, blocks, strict=True):
            values[places] = block
        values[pattern.diagonal] += 1
        if not _eliminate(pattern.starts, pattern.rows, values, pattern.core):
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        self.core = DenseCholesky(pattern.core_of(values))
        pivots = values[pattern.starts[:-1]]
        self.log_determinant = 2 * float(np.log(pivots).sum()) + self.core.log_determinant

    def solve(self, right: np.ndarray) -> np.ndarray:
        pattern = self.pattern
        work = right.reshape(len(right), -1)[pattern.order]
        _forward(pattern.starts, pattern.rows, self.values, work)
        work[pattern.leading :] = self.core.solve(work[pattern.leading :])
        _backward(pattern.starts, pattern.rows, self.values, work)
        return work[pattern.rank].reshape(right.shape)

    def inverse_blocks(self) -> Blocks:
        pattern = self.pattern
        inverse = np.zeros(len(self.values))
        pattern.core_of(inverse)[:] = self.core.lower_inverse()
        _invert(pattern.starts, pattern.rows, self.values, inverse, pattern.core)
        return [inverse[places] for places in pattern.places]


def _entries(pair: Pair) -> tuple[np.ndarray, ...]:
    """The row and the column in Z'Z of each entry of a pair's blocks."""

    def effects(group: Group, levels: np.ndarray) -> np.ndarray:
        return group.effects.start + levels[:, None] * group.width + np.arange(group.width)

    rows, columns = effects(pair.first, pair.first_levels), effects(pair.second, pair.second_levels)
    return tuple(np.broadcast_arrays(rows[:, :, None], columns[:, None, :]))


def _minimum_degree(graph: sparse.csr_array) -> np.ndarray:
    """An order that limits fill-in. Hubs, such as readers, go last: they only slow the search."""
    degrees = np.diff(graph.indptr)
    is_hub = degrees > min(10 * np.sqrt(len(degrees)), 10 * np.median(degrees) + 100)
    others, hubs = np.flatnonzero(~is_hub), np.flatnonzero(is_hub)
    dominant = graph[others][:, others] + sparse.diags_array(10.0 * degrees[others])
    # SciPy offers the ordering only with a factorisation, so ask for the crudest one.
    crude = spilu(
        dominant.tocsc(),
        drop_tol=1,
        fill_factor=1,
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    by_degree = hubs[np.argsort(degrees[hubs], kind="stable")]
    return np.concatenate([others[np.argsort(crude.perm_c)], by_degree])


@njit(cache=True)
def _column_counts(starts: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The entries in each column of the factor, and the most in any column that it depends on."""
    size = len(starts) - 1
    parent, visited = np.full(size, -1), np.arange(size)
    counts = np.ones(size, np.int64)
    for row in range(size):
        for column in columns[starts[row] : starts[row + 1]]:
            while visited[column] != row:
                visited[column] = row
                counts[column] += 1
                if parent[column] < 0:
                    parent[column] = row
                column = parent[column]
    heaviest = counts.copy()
    for column in range(size):
        if parent[column] >= 0:
            heaviest[parent[column]] = max(heaviest[parent[column]], heaviest[column])
    return counts, heaviest


@njit(cache=True)
def _filled_rows(starts: np.ndarray, columns: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The sorted rows of the factor's sparse columns. A column's second row is its parent."""
    leading = len(places) - 1
    rows = np.empty(places[-1], np.int64)
    last = places[:-1].copy()
    rows[last] = np.arange(leading)
    for row in range(len(starts) - 1):
        for column in columns[starts[row] : starts[row + 1]]:
            while column < leading and rows[last[column]] != row:
                last[column] += 1
                rows[last[column]] = row
                column = rows[places[column] + 1]
    return rows


@njit(cache=True, inline="always")
def _find_places(
    starts: np.ndarray, rows: np.ndarray, core: int, first: int, stop: int, places: np.ndarray
) -> None:
    """The buffer positions of `rows[first:stop]` within the column `rows[first]`."""
    column, leading = rows[first], len(starts) - 1
    if column >= leading:
        offset = len(rows) + (column - leading) * core - leading
        for entry in range(first, stop):
            places[entry - first] = offset + rows[entry]
    else:
        place = starts[column]
        for entry in range(first, stop):
            while rows[place] != rows[entry]:
                place += 1
            places[entry - first] = place


@njit(cache=True)
def _eliminate(starts: np.ndarray, rows: np.ndarray, values: np.ndarray, core: int) -> bool:
    """Factorise the sparse columns in place, leaving their Schur complement in the core."""
    places = np.empty(len(starts) + core, np.uint64)
    for column in range(len(starts) - 1):
        pivot, stop = starts[column], starts[column + 1]
        if not values[pivot] > 0:
            return False
        values[pivot:stop] /= np.sqrt(values[pivot])
        for first in range(pivot + 1, stop):
            _find_places(starts, rows, core, first, stop, places)
            below, weight = values[first:stop], values[first]
            for entry in range(len(below)):
                values[places[entry]] -= weight * below[entry]
    return True


@njit(cache=True)
def _invert(
    starts: np.ndarray, rows: np.ndarray, values: np.ndarray, inverse: np.ndarray, core: int
) -> None:
    """Extend the core's inverse to the sparse columns' entries, by Takahashi's recurrence."""
    places = np.empty(len(starts) + core, np.uint64)
    for column in range(len(starts) - 2, -1, -1):
        pivot, stop = starts[column], starts[column + 1]
        for first in range(pivot + 1, stop):
            _find_places(starts, rows, core, first, stop, places)
            below, sums = values[first:stop], inverse[first:stop]
            total = inverse[places[0]] * below[0]
            for entry in range(1, len(below)):
                known = inverse[places[entry]]
                total += known * below[entry]
                sums[entry] += known * below[0]
            sums[0] += total
        remainder = 1 / values[pivot]
        for entry in range(pivot + 1, stop):
            inverse[entry] /= -values[pivot]
            remainder -= inverse[entry] * values[entry]
        inverse[pivot] = remainder / values[pivot]


@njit(cache=True)
def _forward(starts: np.ndarray, rows: np.ndarray, values: np.ndarray, work: np.ndarray) -> None:
    for column in range(len(starts) - 1):
        for side in range(work.shape[1]):
            work[column, side] /= values[starts[column]]
        for entry in range(starts[column] + 1, starts[column + 1]):
            for side in range(work.shape[1]):
                work[rows[entry], side] -= values[entry] * work[column, side]


@njit(cache=True)
def _backward(starts: np.ndarray, rows: np.ndarray, values: np.ndarray, work: np.ndarray) -> None:
    for column in range(len(starts) - 2, -1, -1):
        for entry in range(starts[column] + 1, starts[column + 1]):
            for side in range(work.shape[1]):
                work[column, side] -= values[entry] * work[rows[entry], side]
        for side in range(work.shape[1]):
            work[column, side] /= values[starts[column]]
