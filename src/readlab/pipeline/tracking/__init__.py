"""Finished results as runs: logging them to MLflow, finding them and comparing them."""
