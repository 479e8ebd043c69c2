"""Orthonormal bases for model matrices, so that no predictor's unit or origin affects a fit."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr, qr_delete

COLLINEAR = 1e-7  # R's tolerance: the share of a column's length that earlier ones must leave.
_CHUNK = 8_192


@dataclass(frozen=True)
class Basis:
    """`matrix @ transform` has orthogonal columns of mean square 1, spanning the same space."""

    kept: list[int]  # The columns that are not combinations of earlier ones.
    transform: np.ndarray  # Columns × kept, with zero rows for the others.

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Basis":
        rows, width = matrix.shape
        triangle = np.zeros((width, width))
        for start in range(0, rows if width else 0, _CHUNK):
            triangle = _triangle(np.vstack([triangle, matrix[start : start + _CHUNK]]))
        lengths = np.linalg.norm(triangle, axis=0)
        kept = list(range(width))
        while (weak := np.abs(triangle.diagonal()) <= COLLINEAR * lengths[kept]).any():
            del kept[weak.argmax()]
            identity = np.eye(len(triangle), order="F")
            triangle = qr_delete(identity, triangle, weak.argmax(), which="col")[1][:-1]
        transform = np.zeros((width, len(kept)))
        transform[kept] = np.linalg.inv(triangle) * np.sqrt(rows)
        return cls(kept, transform)


def _triangle(matrix: np.ndarray) -> np.ndarray:
    return qr(matrix, mode="raw", check_finite=False)[1]
