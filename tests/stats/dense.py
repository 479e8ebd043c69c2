"""The textbook formulas with full n × n matrices, which share no code with the solver."""

import numpy as np


def random_covariance(fit, predictors):
    """Z Σ Z' for some rows, term by term."""
    terms = zip(predictors.random, fit.solution.covariances, strict=True)
    return [
        term.columns.values
        @ covariance
        @ term.columns.values.T
        * np.equal.outer(term.factor.codes, term.factor.codes)
        for term, covariance in terms
    ]


def gaussian(fit):
    """The criterion, the estimates and their covariance, at the fit's variances."""
    x, y = fit.design.predictors.fixed.values[:, fit.solution.kept], fit.design.response
    v = sum(random_covariance(fit, fit.design.predictors))
    v = v + fit.solution.residual_variance * np.eye(fit.n)
    precision = x.T @ np.linalg.solve(v, x)
    beta = np.linalg.solve(precision, x.T @ np.linalg.solve(v, y))
    residuals = y - x @ beta
    criterion = np.linalg.slogdet(2 * np.pi * v)[1] + residuals @ np.linalg.solve(v, residuals)
    if not fit.ml:
        criterion += np.linalg.slogdet(precision / (2 * np.pi))[1]
    return criterion, beta, np.linalg.inv(precision)
