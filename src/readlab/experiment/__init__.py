"""Factorial experiments: their design, their regions, a model for each, and their stimuli."""
