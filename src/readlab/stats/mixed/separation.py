"""Recognising binomial data whose likelihood has no maximum."""

import numpy as np

from readlab.stats.formula.design import Design
from readlab.stats.mixed.basis import Basis

_CERTAIN = 1e-7


def separating_columns(
    design: Design, basis: Basis, fixed: np.ndarray, probabilities: np.ndarray
) -> list[str]:
    """The fixed effects that are pinned down only by rows whose outcome the fit is certain of."""
    uncertain = np.minimum(probabilities, 1 - probabilities) > _CERTAIN
    if uncertain.all():
        return []
    sizes, directions = np.linalg.eigh(fixed[uncertain].T @ fixed[uncertain] / len(fixed))
    free = basis.transform @ directions[:, sizes < 1e-12]
    matrix = design.predictors.fixed
    shares = np.linalg.norm(free, axis=1) * np.sqrt(np.mean(matrix.values**2, axis=0))
    return [name for name, share in zip(matrix.names, shares, strict=True) if share > 1e-4]
