"""Comparing models and predictors, always on the same rows."""

from readlab.stats.comparison.bootstrap import Bootstrap, parametric_bootstrap
from readlab.stats.comparison.held_out import held_out_gain
from readlab.stats.comparison.likelihood_ratio import likelihood_ratio_test
from readlab.stats.corrections import adjust_p

__all__ = [
    "Bootstrap",
    "adjust_p",
    "held_out_gain",
    "likelihood_ratio_test",
    "parametric_bootstrap",
]
