"""What a mixed model needs of its predictors, whatever the response."""

import numpy as np

from readlab.stats.formula.design import RandomTerm
from readlab.stats.mixed.cholesky import factoriser
from readlab.stats.mixed.effects import RandomEffects


class Layout:
    """`fixed` has orthogonal columns of mean square 1."""

    def __init__(self, fixed: np.ndarray, terms: list[RandomTerm]) -> None:
        self.fixed = fixed
        self.effects = RandomEffects(terms)
        self.factorise = factoriser(self.effects)
        self.zz = self.effects.cross_products()
        self.zx = self.effects.transposed_times(fixed)
        self.xx = fixed.T @ fixed
