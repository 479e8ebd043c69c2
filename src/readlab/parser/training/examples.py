"""Token tables with gold trees, as the arrays that the learners take."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from readlab.parser.model.columns import encode
from readlab.parser.model.compiled.states import NO_LABEL
from readlab.parser.model.decoding import Parser
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.tokens import sentence_bounds
from readlab.parser.training.trees import projective


class Examples(NamedTuple):
    """For each token: its columns, its head made projective, its label and its true head."""

    matrix: np.ndarray
    bounds: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    gold_heads: np.ndarray


def as_examples(tables: list[pd.DataFrame], parser: Parser, lexicon: Lexicon) -> Examples:
    """One or more annotations of a treebank, with the columns and labels that `parser` has."""
    each = [sentence_bounds(table) for table in tables]
    matrices = [encode(t, parser.columns, lexicon, b) for t, b in zip(tables, each, strict=True)]
    bounds = np.cumsum(np.concatenate([[0], *map(np.diff, each)]))
    gold = np.concatenate([table["gold_head"].to_numpy(np.int64) for table in tables])
    heads = np.concatenate([projective(gold[a:b].tolist()) for a, b in pairwise(bounds)])
    names = pd.Index(pd.concat([table["gold_label"] for table in tables]))
    labels = pd.Index(parser.labels).get_indexer(names) if parser.labels else NO_LABEL
    return Examples(np.concatenate(matrices), bounds, heads, np.full(len(gold), labels), gold)
