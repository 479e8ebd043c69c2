"""Predictors: each takes a table of words, and gives columns on the same rows."""
