"""A correlation within each sentence, averaged, with its interval and its permutation baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError, unknown
from readlab.io.columns import column_named, plain, with_columns, with_numbers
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
    sentences = _Sentences(table, [x, y, *controls])
    by_sentence = sentences.measured(method)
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
    shuffled = [sentences.measured(method, random).mean() for _ in range(permutations)]
    return Correlation(
        mean=float(defined.mean()),
        lower=lower,
        upper=upper,
        sd=float(by_sentence.std()),
        n=len(defined),
        undefined=len(by_sentence) - len(defined),
        permutation=float(pd.Series(shuffled, dtype=float).mean()),
        by_sentence=by_sentence,
    )


def spearman_by_sentence(table: pd.DataFrame, x: str, y: str) -> pd.Series:
    """Just the `by_sentence` of `correlate`, without the resampling."""
    return _Sentences(table, [x, y]).measured("spearman")


def bootstrap_interval(values: np.ndarray, random: np.random.Generator) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    if len(values) < 2:
        return np.nan, np.nan
    means = [random.choice(values, len(values)).mean() for _ in range(BOOTSTRAP_DRAWS)]
    lower, upper = np.percentile(means, [2.5, 97.5])
    return float(lower), float(upper)


class _Sentences:
    """The complete rows of some columns, with the sentences of each length in one array."""

    def __init__(self, table: pd.DataFrame, columns: list[str]) -> None:
        columns = [column_named(table.columns, name) for name in columns]
        table = with_numbers(with_columns(table, ["sentence_id"]), columns)
        indices = [name for name in table if plain(name) == "word_index"]
        sentence, ids = pd.factorize(table["sentence_id"])
        if (sentence < 0).any():
            raise ReadlabError(f"Row {np.argmin(sentence) + 1} has no sentence_id.")
        if indices and (repeats := table.duplicated(["sentence_id", *indices])).any():
            raise ReadlabError(
                f"Row {np.argmax(repeats) + 1} repeats a word. Correlations need one row per word: "
                "average over the readers first."
            )
        values = table[columns].to_numpy(dtype=float, na_value=np.nan)
        rows = np.flatnonzero(~np.isnan(values).any(axis=1))
        lengths = np.bincount(sentence[rows], minlength=len(ids))
        rows = rows[np.argsort(sentence[rows], kind="stable")]
        starts = np.cumsum(lengths) - lengths
        self.ids = pd.Index(ids, name="sentence_id")
        # For each length: its sentences, and their values by column, sentence and word.
        self.by_length: list[tuple[np.ndarray, np.ndarray]] = []
        for length in np.unique(lengths[lengths > 0]):
            members = np.flatnonzero(lengths == length)
            words = rows[starts[members, None] + np.arange(length)]
            self.by_length.append((members, values.T[:, words]))

    def measured(self, method: str, random: np.random.Generator | None = None) -> pd.Series:
        """Each sentence's value, or NaN. `random` shuffles the first column within sentences."""
        values = np.full(len(self.ids), np.nan)
        for members, (first, *rest) in self.by_length:
            shuffled = first if random is None else random.permuted(first, axis=1)
            values[members] = MEASURES[method](shuffled, *rest)
        return pd.Series(values, index=self.ids, name=method)
