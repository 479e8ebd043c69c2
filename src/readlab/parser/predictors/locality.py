"""Integration and storage cost (after Gibson 2000), counted on finished trees."""

import numpy as np
import pandas as pd
import regex

from readlab.corpus.treebank.spelling import is_punctuation
from readlab.parser.model.tokens import flagged, sentence_bounds, sentence_numbers

_READ_ALOUD = regex.compile(r"[&%+=§°@#\p{Sc}]")


def is_unread(form: str) -> bool:
    """Whether `form` is punctuation, as opposed to a word or a sign that stands for one."""
    return is_punctuation(form) and not _READ_ALOUD.search(form)


def word_starts(tokens: pd.DataFrame, bounds: np.ndarray) -> np.ndarray:
    """The first row of each displayed word."""
    index = tokens["word_index"].to_numpy(dtype=float)
    begins = np.diff(index, prepend=np.nan) != 0
    begins[bounds[:-1]] = True
    return np.flatnonzero(begins)


def locality_costs(tokens: pd.DataFrame, heads: np.ndarray) -> dict[str, np.ndarray]:
    """Both costs for each displayed word. Arcs to punctuation do not count.

    Integration sums, over a word's earlier dependents, the displayed words in between. Storage
    counts the later heads that this word or an earlier one awaits. A region of several words
    gets the sum of their integration costs, and the last one's storage cost.
    """
    bounds = sentence_bounds(tokens)
    starts = word_starts(tokens, bounds)
    rows = np.arange(len(tokens))
    word = np.searchsorted(starts, rows, side="right") - 1
    head_rows = bounds[sentence_numbers(bounds)] + heads - 1
    arcs = np.flatnonzero((head_rows > rows) & ~flagged(tokens["form"], is_unread))
    dependent, head = word[arcs], word[head_rows[arcs]]
    begins = np.diff(word, prepend=-1) != 0
    if "word_part" in tokens:
        begins |= np.diff(tokens["word_part"].to_numpy(), prepend=0) != 0
    position = np.cumsum(begins)
    between = np.maximum(position[head_rows[arcs]] - position[arcs] - 1, 0)
    _, first = np.unique(head_rows[arcs], return_index=True)
    awaited = np.bincount(dependent[first], minlength=len(starts))
    arrived = np.bincount(head[first], minlength=len(starts))
    return {
        "integration": np.bincount(head, between, minlength=len(starts)).astype(np.int64),
        "storage": np.cumsum(awaited - arrived),
    }
