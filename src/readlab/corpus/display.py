"""The text as the reader saw it: whether a space follows each row of a word table."""

import numpy as np
import pandas as pd

from readlab.corpus.spacing import usual_spaces
from readlab.corpus.words import refuse_words
from readlab.io.columns import plain
from readlab.io.labels import groups, labels

_TRUTH = {"true": 1.0, "1": 1.0, "yes": 1.0, "false": 0.0, "0": 0.0, "no": 0.0}


def spaces_after(words: pd.DataFrame) -> np.ndarray:
    """For each row, whether a space follows it, or would if the text went on.

    The column `space_after` decides where it has a value, and else the usual rules of print do.
    """
    spaces = np.full(len(words), np.nan)
    for name in words.columns:
        if plain(name) == "space_after":
            cells = labels(words[name], str.lower).replace("", None)
            spaces = cells.map(_TRUTH).to_numpy(float)
            fault = "has a space_after that is neither true nor false"
            refuse_words(words, np.isnan(spaces) & cells.notna(), fault)
    if np.isnan(spaces).any():
        sentence = groups(words, ["sentence_id"])
        order = np.lexsort((words["word_index"].to_numpy(float), sentence))
        usual = np.empty(len(words), bool)
        usual[order] = usual_spaces(words["word"].iloc[order], sentence[order])
        spaces = np.where(np.isnan(spaces), usual, spaces)
    return spaces == 1
