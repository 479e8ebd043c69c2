"""The kinds of analysis that a study can configure, a module for each. See docs/analyses.md."""
