"""Linear and logistic mixed models: criteria, their optimisation, and inference."""
