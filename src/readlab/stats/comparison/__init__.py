"""Comparing models and predictors, always on the same rows."""

from readlab.stats.comparison.bootstrap import Bootstrap, parametric_bootstrap
from readlab.stats.comparison.corrections import adjust_p
from readlab.stats.comparison.held_out import held_out_gain
from readlab.stats.comparison.likelihood_ratio import likelihood_ratio_test

__all__ = [
    "Bootstrap",
    "adjust_p",
    "held_out_gain",
    "likelihood_ratio_test",
    "parametric_bootstrap",
]
