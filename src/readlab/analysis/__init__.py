"""The kinds of analysis that a study can configure. Each takes a corpus with its predictors."""
