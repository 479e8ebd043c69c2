"""Predictors from Hugging Face language models."""
