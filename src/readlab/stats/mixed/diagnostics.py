"""Recognising models that the data cannot determine."""

import numpy as np
from scipy.special import expit

from readlab.errors import ReadlabError
from readlab.stats.formula.design import Design
from readlab.stats.mixed.basis import Basis
from readlab.stats.mixed.binomial import log_kernel
from readlab.stats.mixed.layout import Layout

_CERTAIN = 1e-7
_HUGE_SD = 5  # In log odds.


def check_counts(design: Design, rank: int) -> None:
    """Refuse a design with too few rows or levels for its effects."""
    rows = len(design.response)
    if rows <= rank:
        raise ReadlabError(f"{rows} rows are too few for the model's fixed effects.")
    for term in design.predictors.random:
        levels = term.factor.levels
        if len(levels) < 2:
            raise ReadlabError(
                f"The group {term.group} has only one level, {levels[0]!r}, in the rows used, so "
                "its variance cannot be estimated. Leave out its random term."
            )
        count = len(levels) * len(term.columns.names)
        if design.trials is None and count >= rows:
            raise ReadlabError(
                f"The term by {term.group} has {count:,} random effects for {rows:,} rows, so its "
                "variance cannot be told from the residual's. Leave out a slope, or the term."
            )


def confounded_groups(design: Design, layout: Layout) -> list[str]:
    """The groups with variances that can change without changing the restricted likelihood.

    That is so when the derivatives of V, with the fixed effects projected out, are linearly
    dependent. Then so are their products with a random vector, which are much cheaper to get.
    """
    effects, fixed = layout.effects, layout.fixed
    # An unusual seed, lest the probe be a column of someone's simulated data.
    probe = np.random.default_rng(7_340_033).standard_normal(effects.rows)
    probe -= fixed @ (probe @ fixed) / len(fixed)
    scores = effects.transposed_times(probe)
    directions = effects.directions(scores)
    whole = directions.T @ effects.blocks_times(layout.zz, directions)
    on_fixed = layout.zx.T @ directions
    gram = whole - on_fixed.T @ on_fixed / len(fixed)
    if design.trials is None:
        gram -= np.outer(scores @ directions, scores @ directions) / (probe @ probe)
    lengths = np.sqrt(np.maximum(whole.diagonal(), 1e-12 * whole.max())) + 1e-100
    sizes, axes = np.linalg.eigh(gram / np.outer(lengths, lengths))
    loose = effects.parameters[0][np.linalg.norm(axes[:, sizes < 1e-11], axis=1) > 1e-3]
    terms = zip(design.predictors.random, effects.placements, strict=True)
    found = [t.group for t, p in terms if any(p.span.start <= row < p.span.stop for row in loose)]
    return list(dict.fromkeys(found))


def separation(design: Design, basis: Basis, fixed: np.ndarray) -> str | None:
    """Names the fixed effects whose estimates are infinite, because they predict some outcomes.

    That does not depend on the random effects. It is found from a plain logistic regression, whose
    probabilities come much closer to 0 and 1 than a mixed model's search takes them.
    """
    assert design.trials is not None
    fitted = _logistic_limit(fixed, design.response, design.trials)
    uncertain = np.minimum(fitted, 1 - fitted) > _CERTAIN
    if uncertain.all():
        return None
    sizes, directions = np.linalg.eigh(fixed[uncertain].T @ fixed[uncertain] / len(fixed))
    free = basis.transform @ directions[:, sizes < 1e-12]
    matrix = design.predictors.fixed
    shares = np.linalg.norm(free, axis=1) * np.linalg.norm(matrix.values, axis=0)
    names = np.array(matrix.names)[shares > 1e-4 * np.sqrt(len(fixed))]
    if not len(names):
        return None
    return (
        f"the outcome of some rows is perfectly predicted by {', '.join(names)} (separation), "
        "so the estimates are infinite"
    )


def _logistic_limit(fixed: np.ndarray, successes: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """The probabilities at which Newton's method can raise the likelihood no further."""
    log_odds = np.zeros(len(fixed))
    best = log_kernel(successes, trials, log_odds).sum()
    for _ in range(200):
        chance = expit(log_odds)
        information = fixed.T @ (fixed * (trials * chance * (1 - chance))[:, None])
        score = (successes - trials * chance) @ fixed
        step = np.linalg.pinv(information, rtol=1e-15, hermitian=True) @ score
        change = fixed @ step
        if step @ score < 1e-10:
            break
        while (reached := log_kernel(successes, trials, log_odds + change).sum()) < best - 1e-9:
            change /= 2
        log_odds, best = log_odds + change, reached
    return expit(log_odds)


def separation_by_groups(design: Design, fitted: np.ndarray, sds: np.ndarray) -> str | None:
    """Says so if a variance is huge only because the groups' effects sort all outcomes."""
    assert design.trials is not None
    if sds.max() < _HUGE_SD or (design.response != design.trials * (fitted > 0.5)).any():
        return None
    return (
        "with the random effects, every outcome is perfectly predicted (separation), so the "
        "variances are infinite"
    )
