"""Spearman's correlation within each sentence, and its permutation baseline."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from readlab.corpus.words import with_columns
from readlab.errors import ReadlabError


@dataclass(frozen=True)
class Correlation:
    """The `mean` and `sd` over the `n` sentences whose correlation is defined.

    `undefined` counts the rest: those with fewer than two complete words, or a constant column.
    `permutation` is the mean with the words of each sentence shuffled.
    """

    mean: float
    sd: float
    n: int
    undefined: int
    permutation: float
    by_sentence: pd.Series = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, float | int | None]:
        """The summary figures, with None for those that are undefined."""
        names = ("mean", "sd", "n", "undefined", "permutation")
        return {name: None if np.isnan(value := getattr(self, name)) else value for name in names}


def correlate(
    table: pd.DataFrame, x: str, y: str, *, permutations: int = 100, seed: int = 0
) -> Correlation:
    """Spearman's correlation of columns `x` and `y` within each `sentence_id`, averaged.

    Ties share their mean rank. Rows where either column is missing are left out.
    """
    table = with_columns(table, ["sentence_id", x, y])
    for name in (x, y):
        if not pd.api.types.is_numeric_dtype(table[name]):
            raise ReadlabError(f"The column {name!r} must hold numbers only.")
    sentence, ids = pd.factorize(table["sentence_id"])
    if (sentence < 0).any():
        raise ReadlabError(f"Row {np.argmin(sentence) + 1} has no sentence_id.")
    values = table[[x, y]].to_numpy(dtype=float, na_value=np.nan)
    rows = np.flatnonzero(~np.isnan(values).any(axis=1))
    rows = rows[np.argsort(sentence[rows], kind="stable")]
    sentence = sentence[rows]
    middle = (np.bincount(sentence)[sentence, None] + 1) / 2
    x_ranks, y_ranks = (pd.DataFrame(values[rows]).groupby(sentence).rank().to_numpy() - middle).T

    def sums(terms: np.ndarray) -> np.ndarray:
        return np.bincount(sentence, terms, len(ids))

    spread = np.sqrt(sums(x_ranks**2) * sums(y_ranks**2))
    defined = spread > 0
    if not defined.any():
        raise ReadlabError(f"No sentence has words that differ in both {x!r} and {y!r}.")
    spread[~defined] = np.nan
    by_sentence = pd.Series(sums(x_ranks * y_ranks) / spread, index=ids, name="spearman")

    random = np.random.default_rng(seed)
    shuffled = [
        np.nanmean(
            sums(x_ranks * y_ranks[np.argsort(sentence + random.random(len(sentence)))]) / spread
        )
        for _ in range(permutations)
    ]
    return Correlation(
        mean=float(by_sentence.mean()),
        sd=float(by_sentence.std()),
        n=int(defined.sum()),
        undefined=int((~defined).sum()),
        permutation=float(np.mean(shuffled)) if shuffled else np.nan,
        by_sentence=by_sentence.rename_axis("sentence_id"),
    )
