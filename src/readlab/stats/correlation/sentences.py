"""A correlation within each sentence, averaged, with its interval and its permutation baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from readlab.corpus.words import KEY, with_columns, with_numbers
from readlab.errors import ReadlabError, unknown
from readlab.stats.correlation.measures import MEASURES, SPARE_WORDS

BOOTSTRAP_DRAWS = 2000
FIGURES = ("mean", "lower", "upper", "sd", "n", "undefined", "permutation")


class UndefinedError(ReadlabError):
    """No sentence has a value."""


@dataclass(frozen=True)
class Correlation:
    """The `mean` and `sd` over the `n` sentences where the measure is defined, the mean's 95%
    bootstrap interval, and the mean with `x` shuffled within each sentence (`permutation`).

    `undefined` counts the other sentences: too short, or with a constant column.
    """

    mean: float
    lower: float
    upper: float
    sd: float
    n: int
    undefined: int
    permutation: float
    by_sentence: pd.Series = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, float | None]:
        """The summary figures, with None for those that are undefined."""
        return {name: None if np.isnan(x := getattr(self, name)) else x for name in FIGURES}


def correlate(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    controls: Sequence[str] = (),
    method: str = "spearman",
    permutations: int = 100,
    seed: int = 0,
) -> Correlation:
    """The agreement of columns `x` and `y` within each `sentence_id` of a table of words.

    `method` is "spearman", "kendall" or "kl". With `controls`, Spearman's correlation is partial.
    Rows with a missing value in any of these columns are left out.
    """
    controls = [controls] if isinstance(controls, str) else controls
    if method not in MEASURES:
        raise unknown("method", method, MEASURES)
    if controls and method != "spearman":
        raise ReadlabError("Only Spearman's correlation takes controls.")
    ids, groups = _by_length(table, [x, y, *controls])

    def measured(random: np.random.Generator | None) -> pd.Series:
        values = np.full(len(ids), np.nan)
        for members, (first, *rest) in groups:
            shuffled = first if random is None else random.permuted(first, axis=1)
            values[members] = MEASURES[method](shuffled, *rest)
        return pd.Series(values, index=ids, name=method)

    by_sentence = measured(None)
    defined = by_sentence.dropna().to_numpy()
    if not len(defined):
        name, fewest = (
            (f"partial {method}", len(controls) + SPARE_WORDS) if controls else (method, 2)
        )
        raise UndefinedError(
            f"For {x!r} and {y!r}, {name} is undefined in every sentence. Both must vary over at "
            f"least {fewest} words; for kl, {y!r} must be above 0."
        )
    random = np.random.default_rng(seed)
    lower, upper = bootstrap_interval(defined, random)
    return Correlation(
        mean=float(defined.mean()),
        lower=lower,
        upper=upper,
        sd=float(by_sentence.std()),
        n=len(defined),
        undefined=len(ids) - len(defined),
        permutation=float(
            pd.Series([measured(random).mean() for _ in range(permutations)], dtype=float).mean()
        ),
        by_sentence=by_sentence,
    )


def mean_spearman(table: pd.DataFrame, x: str, y: str) -> float:
    """Just the mean of `correlate`, for use in a loop."""
    groups = _by_length(table, [x, y])[1]
    return float(np.nanmean(np.concatenate([MEASURES["spearman"](*pair) for _, pair in groups])))


def bootstrap_interval(values: np.ndarray, random: np.random.Generator) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    if len(values) < 2:
        return np.nan, np.nan
    means = [random.choice(values, len(values)).mean() for _ in range(BOOTSTRAP_DRAWS)]
    lower, upper = np.percentile(means, [2.5, 97.5])
    return float(lower), float(upper)


def _by_length(
    table: pd.DataFrame, columns: list[str]
) -> tuple[pd.Index, list[tuple[np.ndarray, np.ndarray]]]:
    """The sentences' ids; and per length, its sentences and (column, sentence, word) values."""
    table = with_numbers(with_columns(table, ["sentence_id"]), columns)
    sentence, ids = pd.factorize(table["sentence_id"])
    if (sentence < 0).any():
        raise ReadlabError(f"Row {np.argmin(sentence) + 1} has no sentence_id.")
    if "word_index" in table and (repeats := table.duplicated(KEY)).any():
        raise ReadlabError(
            f"Row {np.argmax(repeats) + 1} repeats a word. Correlations need one row per word: "
            "average over the readers first."
        )
    values = table[columns].to_numpy(dtype=float, na_value=np.nan)
    rows = np.flatnonzero(~np.isnan(values).any(axis=1))
    lengths = np.bincount(sentence[rows], minlength=len(ids))
    rows = rows[np.argsort(sentence[rows], kind="stable")]
    starts = np.cumsum(lengths) - lengths
    groups = []
    for length in np.unique(lengths[lengths > 0]):
        members = np.flatnonzero(lengths == length)
        groups.append((members, values.T[:, rows[starts[members, None] + np.arange(length)]]))
    return pd.Index(ids, name="sentence_id"), groups
