"""Reading times before any model: residual times, and means with within-reader intervals."""

import pandas as pd
from scipy.special import stdtrit

from readlab.errors import ReadlabError


def residual_times(table: pd.DataFrame, measure: str) -> pd.Series:
    """Each time, less what the word's length predicts for its reader (Ferreira and Clifton 1986).

    Each reader's line is fitted to all of their rows, so fillers count if the table has them.
    """
    if "word_length" not in table and "word" not in table:
        raise ReadlabError("Residual times need the column `word` or `word_length`.")
    length = table["word_length"] if "word_length" in table else table["word"].str.len()
    times = table[measure].astype(float).where((table[measure] > 0) & length.notna())
    length = length.astype(float).where(times.notna())

    def readers_mean(values: pd.Series) -> pd.Series:
        return values.groupby(table["reader"]).transform("mean")

    x, y = length - readers_mean(length), times - readers_mean(times)
    return y - (readers_mean(x * y) / readers_mean(x * x)).fillna(0) * x


def condition_means(values: pd.Series, readers: pd.Series, conditions: pd.Series) -> pd.DataFrame:
    """Each condition's mean of the readers' means, with a 95% interval.

    The intervals leave out how slow each reader is overall (Cousineau 2005; Morey 2008). Where no
    reader is in two conditions, they are ordinary ones.
    """
    cells = values.groupby([readers, conditions], observed=True).mean().unstack()
    deviations = cells - cells.mean()
    seen = cells.count(axis="columns").astype(float)
    if seen.max() > 1:
        # Centring takes away one of a reader's degrees of freedom, which the root gives back.
        centred = deviations.sub(deviations.mean(axis="columns"), axis="index")
        deviations = centred.mul((seen / (seen - 1)).where(seen > 1) ** 0.5, axis="index")
    margin = deviations.sem() * stdtrit(deviations.count() - 1, 0.975)
    mean = cells.mean()
    table = {"mean": mean, "lower": mean - margin, "upper": mean + margin, "readers": cells.count()}
    table["trials"] = values.groupby(conditions, observed=True).count()
    return pd.DataFrame(table).dropna(subset="mean").rename_axis("condition").reset_index()
