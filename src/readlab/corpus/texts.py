"""Which words a reader met in one go: a sentence, or a text of several sentences."""

import numpy as np
import pandas as pd

from readlab.corpus.words import sentence_rows
from readlab.errors import unknown
from readlab.io.columns import plain, with_columns
from readlab.io.places import refuse_rows


def text_columns(words: pd.DataFrame) -> list[str]:
    """The optional column `text_id`, however it is spelled."""
    return [c for c in words.columns if plain(c) == "text_id"]


def context_rows(words: pd.DataFrame, context: str) -> list[np.ndarray]:
    """The row positions of each sentence or each text, in the order of reading.

    A text is the sentences of one `text_id`, or all of them, in the order in which they appear.
    """
    if context not in ("sentence", "text"):
        raise unknown("context", context, ["sentence", "text"])
    sentences = sentence_rows(words)
    if context == "sentence":
        return sentences
    order = np.concatenate(sentences)
    if not text_columns(words):
        return [order]
    ids = with_columns(words, ["text_id"])["text_id"]
    refuse_rows(words, "words", ids.isna(), "has no text_id")
    strays = ids != ids.groupby(words["sentence_id"]).transform("first")
    fault = "is in another text than its sentence. Give each sentence a sentence_id of its own"
    refuse_rows(words, "words", strays, fault)
    text = pd.factorize(ids)[0]
    order = order[np.argsort(text[order], kind="stable")]
    return np.split(order, np.flatnonzero(np.diff(text[order])) + 1)
