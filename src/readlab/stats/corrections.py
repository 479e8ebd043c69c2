"""Corrections for multiple comparisons."""

import numpy as np
from numpy.typing import ArrayLike

from readlab.errors import ReadlabError, unknown

_METHODS = ("holm", "fdr")


def adjust_p(p_values: ArrayLike, method: str = "holm") -> np.ndarray:
    """Correct p values by Holm's method or, with "fdr", by Benjamini and Hochberg's.

    As in R's p.adjust, missing values stay missing and do not count as tests.
    """
    if method not in _METHODS:
        raise unknown("correction", method, _METHODS)
    adjusted = np.array(p_values, dtype=float).ravel()
    known = ~np.isnan(adjusted)
    if (adjusted < 0).any() or (adjusted > 1).any():
        raise ReadlabError("A p value lies between 0 and 1.")
    # statsmodels has both methods, but collects garbage on every call, which takes 0.1 s.
    order = np.flatnonzero(known)[np.argsort(adjusted[known])]
    ranks = np.arange(1, len(order) + 1)
    if method == "holm":
        corrected = np.maximum.accumulate(adjusted[order] * ranks[::-1])
    else:
        corrected = np.minimum.accumulate((adjusted[order] * len(order) / ranks)[::-1])[::-1]
    adjusted[order] = np.minimum(corrected, 1)
    return adjusted.reshape(np.shape(p_values))
