"""Formulas, mixed models, model comparison and correlations."""
