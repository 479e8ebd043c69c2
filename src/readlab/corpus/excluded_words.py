"""The words that studies often leave out, and how the readings record an exclusion."""

import numpy as np
import pandas as pd

from readlab.corpus.words import KEY, follows_gap, is_mark


def excluded_mark(name: str) -> str:
    """The column of the readings that tells what an exclusion removed from what was skipped."""
    return f"{name}_excluded"


def at_edge(words: pd.DataFrame) -> np.ndarray:
    """Whether each word is its sentence's first or last."""
    index = words.groupby("sentence_id")["word_index"]
    first, last = (index.transform(end) == words["word_index"] for end in ("min", "max"))
    return (first.to_numpy() & ~follows_gap(words)) | last.to_numpy()


def beside_punctuation(words: pd.DataFrame) -> np.ndarray:
    """Whether each word begins or ends with a mark, or is next to marks that stand alone."""
    attached = words["word"].map(lambda word: is_mark(word[0]) or is_mark(word[-1]))
    alone = words[KEY][words["word"].map(lambda word: all(map(is_mark, word)))]
    beside = pd.concat(alone.assign(word_index=alone["word_index"] + step) for step in (-1, 1))
    return attached.to_numpy() | pd.MultiIndex.from_frame(words[KEY]).isin(
        pd.MultiIndex.from_frame(beside)
    )


# For each key under `exclude`: its step in the table of exclusions, and the words that it takes.
WORD_EXCLUSIONS = {
    "edges": ("words at a sentence's edge", at_edge),
    "punctuation": ("words beside punctuation", beside_punctuation),
}
