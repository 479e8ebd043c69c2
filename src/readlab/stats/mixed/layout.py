"""What a mixed model needs of its predictors, whatever the response."""

from functools import partial

import numpy as np

from readlab.stats.formula.design import RandomTerm
from readlab.stats.mixed.cholesky import BorderedCholesky, Factoriser, check_dense_size
from readlab.stats.mixed.effects import RandomEffects

_FEW_OPERATIONS = 2e9
_DENSE_SHARE = 0.15


class Layout:
    """`fixed` has orthogonal columns of mean square 1."""

    def __init__(self, fixed: np.ndarray, terms: list[RandomTerm]) -> None:
        self.fixed = fixed
        self.effects = RandomEffects(terms)
        self.factorise = factoriser(self.effects)
        self.zz = self.effects.cross_products()
        self.zx = self.effects.transposed_times(fixed)
        self.xx = fixed.T @ fixed


def factoriser(effects: RandomEffects) -> Factoriser:
    """The faster of the two factorisations for this pattern."""
    head = effects.groups[0]
    leading, rest = head.effects.stop, effects.size - head.effects.stop
    border = [p for p in effects.pairs if p.first is head and not p.is_diagonal]
    filled = sum(len(p.first_levels) * head.width * p.second.width for p in border)
    if (3 * leading + rest) * rest**2 < _FEW_OPERATIONS or filled > _DENSE_SHARE * leading * rest:
        check_dense_size(rest)
        return partial(BorderedCholesky, effects)
    from readlab.stats.mixed.sparse_cholesky import SparseCholesky, SparsePattern

    return partial(SparseCholesky, SparsePattern(effects))
