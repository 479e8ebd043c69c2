"""The token table: a row for each token that the parser reads, a sentence's rows together."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from readlab.corpus.treebank import Treebank
from readlab.corpus.treebank.conll import Token
from readlab.errors import ReadlabError

MISSING = "_"
FEATS = "feats."
CHUNK_IDS = ("feats.chunkId", "feats.ChunkId")
MOST_TOKENS = 5_000


def treebank_tokens(treebank: Treebank) -> pd.DataFrame:
    """A treebank's own annotation and trees. NULL tokens, if it has them, get `word_index` 0."""
    table = pd.DataFrame([token for s in treebank for token in s.tokens], columns=Token._fields)
    lengths = [len(sentence.tokens) for sentence in treebank]
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    codes, distinct = pd.factorize(table["feats"])
    attributes = pd.DataFrame([_attributes(feats) for feats in distinct], dtype="str")
    columns = {
        "sentence_id": text_column([s.id for s in treebank], sentence),
        "word_index": table["word"] + 1,
        **{name: table[name] for name in ("form", "lemma", "cpos", "pos")},
        **{
            FEATS + name: attributes[name].fillna(MISSING).array.take(codes)
            for name in sorted(attributes.columns)
        },
        "gold_head": table["head"],
        "gold_label": table["label"],
    }
    return pd.DataFrame(columns)


def _attributes(feats: str) -> dict[str, str]:
    """FEATS as `Case=Nom`, `case-o` or bare flags."""
    pairs = (item.partition("=" if "=" in item else "-") for item in feats.split("|"))
    return {
        name: (value or MISSING) if sign else "yes"
        for name, sign, value in pairs
        if name not in ("", MISSING)
    }


def sentence_bounds(tokens: pd.DataFrame) -> np.ndarray:
    """The first row of each sentence, and then the number of rows."""
    sentence, _ = pd.factorize(tokens["sentence_id"])
    bounds = np.flatnonzero(np.diff(sentence, prepend=-1, append=-1))
    longest = np.argmax(np.diff(bounds))
    if (length := np.diff(bounds)[longest]) > MOST_TOKENS:
        raise ReadlabError(
            f"Sentence {tokens['sentence_id'].iloc[bounds[longest]]} has {length:,} tokens, and "
            f"the limit is {MOST_TOKENS:,}. Give each sentence a line or a sentence_id of its own."
        )
    return bounds


def sentence_numbers(bounds: np.ndarray) -> np.ndarray:
    """For each row, the number of its sentence, from 0."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def text_column(values: Sequence[str], codes: np.ndarray) -> pd.Series:
    """The column of `values[code]` for each code."""
    return pd.Series(pd.array(values, dtype="str").take(codes))


def mapped(column: pd.Series, function: Callable[[str], str]) -> pd.Series:
    """`function` of each value, computed once for each distinct one."""
    codes, distinct = pd.factorize(column)
    return text_column([function(value) for value in distinct.tolist()], codes)


def flagged(column: pd.Series, test: Callable[[str], bool]) -> np.ndarray:
    """`test` of each value, computed once for each distinct one."""
    codes, distinct = pd.factorize(column)
    return np.array([test(value) for value in distinct.tolist()], dtype=bool)[codes]


def chunk_tags(ids: pd.Series, bounds: np.ndarray) -> pd.Series:
    """Chunk ids (NP, NP2, NP2) as tags that mark each chunk's beginning (B-NP, B-NP, I-NP)."""
    codes, distinct = pd.factorize(ids)
    inside = np.diff(codes, prepend=-1) == 0
    inside[bounds[:-1]] = False
    tags = [f"{mark}-{name.rstrip('0123456789')}" for name in distinct.tolist() for mark in "BI"]
    return text_column(tags, 2 * codes + inside)


def chunk_ids(tags: pd.Series, bounds: np.ndarray) -> pd.Series:
    """Number each sentence's chunks by their kind. A change of kind always begins a chunk."""
    kind, kinds = pd.factorize(mapped(tags, lambda tag: tag[2:]))
    group = sentence_numbers(bounds) * len(kinds) + kind
    begins = flagged(tags, lambda tag: tag.startswith("B")) | (np.diff(group, prepend=-1) != 0)
    number = pd.Series(begins).groupby(group).cumsum().to_numpy()
    codes, distinct = pd.factorize(number * len(kinds) + kind)
    names = kinds.tolist()
    pairs = [(names[code % len(names)], code // len(names)) for code in distinct.tolist()]
    return text_column([f"{k}{n}" if n > 1 and k != MISSING else k for k, n in pairs], codes)
