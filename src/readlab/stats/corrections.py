"""Corrections for multiple comparisons."""

import numpy as np
from numpy.typing import ArrayLike

from readlab.errors import ReadlabError, unknown

_METHODS = {"holm": "holm", "fdr": "fdr_bh"}


def adjust_p(p_values: ArrayLike, method: str = "holm") -> np.ndarray:
    """Correct p values by Holm's method or, with "fdr", by Benjamini and Hochberg's.

    As in R's p.adjust, missing values stay missing and do not count as tests.
    """
    from statsmodels.stats.multitest import multipletests

    if method not in _METHODS:
        raise unknown("correction", method, _METHODS)
    adjusted = np.array(p_values, dtype=float)
    known = ~np.isnan(adjusted)
    if (adjusted < 0).any() or (adjusted > 1).any():
        raise ReadlabError("A p value lies between 0 and 1.")
    if known.any():
        adjusted[known] = multipletests(adjusted[known], method=_METHODS[method])[1]
    return adjusted
