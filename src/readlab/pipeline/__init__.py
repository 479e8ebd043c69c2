"""Configuration, stages and tracking: the only importer of Hydra, DVC and MLflow."""
