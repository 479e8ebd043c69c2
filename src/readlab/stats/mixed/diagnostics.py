"""Recognising models that the data cannot determine."""

import numpy as np

from readlab.errors import ReadlabError
from readlab.stats.formula.design import Design
from readlab.stats.mixed.basis import Basis
from readlab.stats.mixed.layout import Layout

_CERTAIN = 1e-7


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


def separation(design: Design, basis: Basis, fixed: np.ndarray, fitted: np.ndarray) -> str | None:
    """Names the fixed effects that are pinned down only by rows whose outcome is certain."""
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
