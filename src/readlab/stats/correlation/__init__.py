"""Correlations within sentences."""
