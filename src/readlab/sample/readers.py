"""Simulated readers, whose times depend on the words in a known way."""

from collections import Counter

import numpy as np
import pandas as pd

from readlab.corpus.words import KEY
from readlab.sample.grammar import Sentence, heads

# The change in log ms for one standard deviation of each predictor.
EFFECTS = {"length": 0.12, "frequency": -0.05, "distance": 0.04}
_MEAN_LOG_TIME = 5.4
_SD = {"reader": 0.15, "length by reader": 0.03, "sentence": 0.05, "word": 0.06, "residual": 0.3}


def word_table(stimuli: list[Sentence], text: list[Sentence]) -> pd.DataFrame:
    """The displayed words, with their `length`, their log `frequency` in `text`, and `distance`:
    the number of words between a word and each of its earlier dependents, summed."""
    counts = Counter(token.form for sentence in text for token in sentence)
    rows = []
    for number, sentence in enumerate(stimuli, start=1):
        head_of = heads(sentence)
        for index, token in enumerate(sentence[:-1], start=1):
            word = token.form + ("." if index == len(sentence) - 1 else "")
            distance = sum(index - d - 1 for d in range(1, index) if head_of[d - 1] == index)
            frequency = round(float(np.log1p(counts[token.form])), 4)
            rows.append((f"simulated-{number}", index, word, len(word), frequency, distance))
    return pd.DataFrame(rows, columns=[*KEY, "word", "length", "frequency", "distance"])


def simulate_readings(
    words: pd.DataFrame, readers: int, random: np.random.Generator
) -> pd.DataFrame:
    """Each reader's total time `TRT` in ms on each word. Short words are often skipped, as 0."""
    predictors = words[list(EFFECTS)]
    z = (predictors - predictors.mean()) / predictors.std()
    sentence, ids = pd.factorize(words["sentence_id"])
    expected = _MEAN_LOG_TIME + z.to_numpy() @ list(EFFECTS.values())
    expected += random.normal(0, _SD["sentence"], len(ids))[sentence]
    # As in real reading, a word is easier or harder than its predictors say, for every reader.
    expected += random.normal(0, _SD["word"], len(words))
    tables = []
    for reader in range(1, readers + 1):
        log_time = (
            expected
            + random.normal(0, _SD["reader"])
            + random.normal(0, _SD["length by reader"]) * z["length"]
            + random.normal(0, _SD["residual"], len(words))
        )
        skipped = random.random(len(words)) < 0.6 / words["length"]
        time = np.where(skipped, 0, np.rint(np.exp(log_time))).astype(int)
        tables.append(words[KEY].assign(reader=f"simulated-{reader}", TRT=time))
    return pd.concat(tables, ignore_index=True)


def stimulus_sheet(words: pd.DataFrame) -> pd.DataFrame:
    """The stimuli with a sentence a row."""
    sentences = words.groupby("sentence_id", sort=False)["word"].agg(" ".join)
    return pd.DataFrame({"Name": sentences.index, "Stimulus": sentences.to_numpy()})


def interest_area_report(words: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The readings under the column names of EyeLink's Data Viewer."""
    rows = readings.merge(words[[*KEY, "word"]], on=KEY)
    return pd.DataFrame(
        {
            "RECORDING_SESSION_LABEL": rows["reader"],
            "TRIAL_INDEX": pd.factorize(rows["sentence_id"])[0] + 1,
            "IA_ID": rows["word_index"],
            "IA_LABEL": rows["word"],
            "IA_DWELL_TIME": rows["TRT"],
        }
    )
