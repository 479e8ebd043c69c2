"""Agreement between two columns, for many sentences of one length at once.

Each measure takes arrays of shape (sentences, words), and gives NaN where it is undefined.
"""

from collections.abc import Callable

import numpy as np

# A partial correlation needs this many words beyond one for each control.
SPARE_WORDS = 4


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks along the last axis, centred on 0. Ties share their mean rank."""
    order = np.argsort(values, axis=-1)
    ordered = np.take_along_axis(values, order, -1)
    position = np.arange(values.shape[-1])
    starts = np.ones(values.shape, dtype=bool)
    starts[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    below = np.maximum.accumulate(starts * position, axis=-1)
    above = np.maximum.accumulate(np.roll(starts, -1, -1)[..., ::-1] * position, axis=-1)
    centred = np.empty(values.shape)
    np.put_along_axis(centred, order, (below - above[..., ::-1]) / 2, -1)
    return centred


def spearman(x: np.ndarray, y: np.ndarray, *controls: np.ndarray) -> np.ndarray:
    """Pearson's r of the ranks, less what the controls' ranks predict of them."""
    pair = np.stack([ranks(x), ranks(y)], axis=-1)
    if controls:
        if x.shape[-1] < len(controls) + SPARE_WORDS:
            return np.full(len(x), np.nan)
        design = np.stack([ranks(control) for control in controls], axis=-1)
        pair -= design @ (np.linalg.pinv(design, rtol=1e-10) @ pair)
    squares = np.square(pair).sum(axis=1)
    # Where the controls explain a column wholly, only rounding error is left of it.
    return _ratio(pair.prod(axis=-1).sum(axis=1), np.where(squares > 1e-9, squares, 0).prod(axis=1))


def kendall(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Kendall's tau-b."""
    x, y = ranks(x), ranks(y)
    concordance, untied_x, untied_y = np.zeros((3, len(x)))
    for gap in range(1, x.shape[-1]):
        x_order, y_order = (np.sign(v[:, gap:] - v[:, :-gap]) for v in (x, y))
        concordance += (x_order * y_order).sum(axis=1)
        untied_x += np.abs(x_order).sum(axis=1)
        untied_y += np.abs(y_order).sum(axis=1)
    return _ratio(concordance, untied_x * untied_y)


def kl(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The Kullback-Leibler divergence of y's shares from x's, in nats, where it is finite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p, q = (v / v.sum(axis=1, keepdims=True) for v in (x, y))
        divergence = np.where(p == 0, 0, p * np.log(p / q)).sum(axis=1)
    defined = np.isfinite(divergence) & (np.minimum(x, y) >= 0).all(axis=1) & (x.shape[-1] > 1)
    return np.where(defined, divergence, np.nan)


def _ratio(product: np.ndarray, squares: np.ndarray) -> np.ndarray:
    return product / np.sqrt(np.where(squares > 0, squares, np.nan))


MEASURES: dict[str, Callable[..., np.ndarray]] = {
    "spearman": spearman,
    "kendall": kendall,
    "kl": kl,
}
