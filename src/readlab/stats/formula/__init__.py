"""R's model formulas, read as data and turned into design matrices."""

from readlab.stats.formula.terms import columns_of

__all__ = ["columns_of"]
