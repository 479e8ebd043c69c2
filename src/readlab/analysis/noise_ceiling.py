"""How well anything could correlate with relative fixations, given that readers differ."""

import numpy as np
import pandas as pd

from readlab.corpus.words import KEY
from readlab.stats.correlation.sentences import spearman_by_sentence

SPLITS = 20


def noise_ceiling(shares: pd.DataFrame, seed: int) -> tuple[float, float]:
    """The correlation r between random halves of each sentence's readers, and the ceiling.

    By Spearman and Brown, all readers together have the reliability 2r / (1 + r). A predictor
    with no noise of its own can reach the square root of that.
    """
    random = np.random.default_rng(seed)
    word = shares.groupby(KEY).ngroup().to_numpy()
    reading = shares.groupby(["sentence_id", "reader"]).ngroup().to_numpy()
    sentence = pd.factorize(shares["sentence_id"])[0]
    of_word, of_reading = (pd.Series(sentence).groupby(key).first() for key in (word, reading))
    if of_reading.is_unique:
        return np.nan, np.nan
    correlations = []
    for _ in range(SPLITS):
        shuffled = of_reading.sample(frac=1, random_state=random)
        turn = shuffled.groupby(shuffled).cumcount().sort_index().to_numpy()
        half = 2 * word + turn[reading] % 2
        sums, counts = (np.bincount(half, w, 2 * len(of_word)) for w in (shares["share"], None))
        means = (sums / np.where(counts > 0, counts, np.nan)).reshape(-1, 2)
        halves = pd.DataFrame({"sentence_id": of_word, "one": means[:, 0], "other": means[:, 1]})
        correlations.append(spearman_by_sentence(halves, "one", "other").mean())
    r = float(np.mean(correlations))
    return r, float(np.sqrt(2 * r / (1 + r))) if r > 0 else 0.0
