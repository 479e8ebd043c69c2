"""Type III tests of whole terms, as SAS defines them and lmerTest computes them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import qr
from scipy.special import chdtrc, fdtrc

from readlab.stats.formula.coding import Matrix
from readlab.stats.formula.design import Design
from readlab.stats.formula.terms import Term, term_name
from readlab.stats.mixed.basis import Basis
from readlab.stats.mixed.estimates import Estimates, on_one_thread

_COLUMNS = ["term", "statistic", "df1", "df2", "p"]


@on_one_thread
def type_three_tests(design: Design, solution: Estimates) -> pd.DataFrame:
    """A row for each term. One that the data cannot test has df1 = 0 and no statistic."""
    rows = [
        (term_name(term), *_wald_test(hypothesis, solution, design.family))
        for term, hypothesis in _hypotheses(design, solution.kept).items()
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _hypotheses(design: Design, kept: list[int]) -> dict[Term, np.ndarray]:
    """For each term, the combinations of the kept coefficients that are 0 if it has no effect.

    They are written out for a model with a parameter for every level and cell. There, a term's
    hypothesis is made orthogonal to those of the interactions that contain it.
    """
    terms, fitted = design.encoder.formula.fixed.terms, design.predictors.fixed
    matrix = fitted.values[:, kept]
    if len(terms) == 1:
        # With one term any basis gives the same F. This one gives lmerTest's df as well.
        triangle = qr(matrix, mode="raw")[1]
        own = [fitted.terms[column] == terms[0] for column in kept]
        return {terms[0]: (triangle / triangle.diagonal()[:, None])[own]}
    treatment, indicators = _recoded(design, "treatment"), _recoded(design, "indicators")
    basis = Basis.of(treatment.values)
    orthonormal = treatment.values @ basis.transform
    to_treatment = basis.transform[basis.kept] / len(matrix)
    spelled_out = to_treatment @ (orthonormal.T @ indicators.values)
    from_fitted = to_treatment @ (orthonormal.T @ matrix)
    owners = [treatment.terms[column] for column in basis.kept]
    hypotheses = {}
    for term in terms:
        own = [owner == term for owner in owners]
        above = [_contains(design, owner, term) for owner in owners]
        shares = np.linalg.lstsq(spelled_out[above].T, spelled_out[own].T)[0]
        hypotheses[term] = from_fitted[own] - shares.T @ from_fitted[above]
    return hypotheses


def _recoded(design: Design, scheme: str) -> Matrix:
    """The fixed effects with one scheme of contrasts for all factors, or a column a level."""
    encoder = replace(design.encoder, scheme=scheme)
    return encoder.encode(design.source, design.rows, random=False).fixed


def _contains(design: Design, outer: Term, term: Term) -> bool:
    further = set(outer) - set(term)
    return set(term) < set(outer) and all(design.encoder.factors[node] for node in further)


def _wald_test(
    hypothesis: np.ndarray, solution: Estimates, family: str
) -> tuple[float, int, float, float]:
    covariance = hypothesis @ solution.beta_covariance() @ hypothesis.T
    axes = np.linalg.eigh(covariance).eigenvectors
    sds = np.sqrt(np.abs(covariance.diagonal())) + 1e-300
    # The rank is found without the columns' units, which can differ greatly, as in a polynomial.
    rank = int((np.linalg.eigvalsh(covariance / np.outer(sds, sds)) > 1e-9).sum())
    if not rank:
        return np.nan, 0, np.nan, np.nan
    scores = hypothesis @ solution.beta[solution.kept] / sds
    inverse = np.linalg.pinv(covariance / np.outer(sds, sds), rtol=1e-10, hermitian=True)
    chi_square = float(scores @ inverse @ scores)
    if family == "binomial":
        return chi_square, rank, np.inf, float(chdtrc(rank, chi_square))
    freedom = _pooled(solution.freedom(axes[:, -rank:].T @ hypothesis))
    return chi_square / rank, rank, freedom, float(fdtrc(rank, freedom, chi_square / rank))


def _pooled(freedom: np.ndarray) -> float:
    """The df2 of the F whose mean is that of these squared t's (Fai and Cornelius 1996)."""
    if np.ptp(freedom) < 1e-8:
        return float(freedom[0])
    if freedom.min() <= 2:
        return 2.0
    mean = np.mean(freedom / (freedom - 2))
    return float(2 * mean / (mean - 1))
