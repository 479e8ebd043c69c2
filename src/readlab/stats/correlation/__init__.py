"""Correlations within sentences."""

from readlab.stats.correlation.sentences import Correlation, correlate

__all__ = ["Correlation", "correlate"]
