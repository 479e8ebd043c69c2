"""What feature templates can read of a token, and its encoding as numbers for compiled code."""

from collections.abc import Callable, Sequence
from functools import partial
from hashlib import blake2b
from itertools import groupby

import numpy as np
import pandas as pd

from readlab.corpus.treebank.spelling import is_punctuation, normal_form
from readlab.errors import ReadlabError
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.tokens import (
    CHUNK_IDS,
    MISSING,
    chunk_tags,
    flagged,
    mapped,
    sentence_numbers,
)


def _shape(form: str) -> str:
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() or c > "ÿ" else c
        for c in form
    )
    return "".join(kind for kind, _ in groupby(kinds))


def _part(start: int | None, stop: int | None, form: str) -> str:
    return form.lower()[start:stop]


# Stored models depend on what each of these gives, so a change needs a new name.
SPELLINGS: dict[str, Callable[[str], str]] = {
    "form": str,
    "lower": str.lower,
    "shape": _shape,
    **{f"prefix{size}": partial(_part, None, size) for size in range(1, 5)},
    **{f"suffix{size}": partial(_part, -size, None) for size in range(1, 6)},
}
COUNTS = ("verbs_between", "punctuation_between")
AHEAD = ("next_verb", "next_verb_tag", "after_verb", "verbs_ahead")
COLUMNS = (*SPELLINGS, "usual_tags", "lemma", "cpos", "pos", "chunk", "transitivity", *AHEAD)


def hashed(values: Sequence[str]) -> np.ndarray:
    """A 64-bit hash of each text, the same on every machine."""
    digests = [blake2b(value.encode(errors="replace"), digest_size=8).digest() for value in values]
    return np.frombuffer(b"".join(digests), "<i8").astype(np.int64)


def encode_text(column: pd.Series) -> np.ndarray:
    """Each value's hash."""
    codes, distinct = pd.factorize(column.fillna(MISSING))
    return hashed(distinct.tolist())[codes]


def annotation_column(tokens: pd.DataFrame, name: str, bounds: np.ndarray) -> pd.Series:
    """A column of the token table, or `chunk` from its chunk ids. An absent attribute is empty."""
    if name == "chunk" and (ids := [column for column in CHUNK_IDS if column in tokens]):
        return chunk_tags(tokens[ids[0]], bounds)
    if name in ("form", "lemma", "cpos", "pos") and name not in tokens:
        raise ReadlabError(f"The token table has no column {name!r}. Make it with `annotate`.")
    return tokens[name] if name in tokens else pd.Series(MISSING, tokens.index, dtype="str")


def encode(
    tokens: pd.DataFrame, names: Sequence[str | None], lexicon: Lexicon, bounds: np.ndarray
) -> np.ndarray:
    """A matrix with a row for each token and a column for each name. None leaves zeros."""
    codes, distinct = pd.factorize(tokens["form"])
    forms = [normal_form(form) for form in distinct.tolist()]
    matrix = np.zeros((len(tokens), len(names)), np.int64)
    for index, name in enumerate(names):
        if name is None:
            continue
        if name in SPELLINGS or name == "usual_tags":
            spell = SPELLINGS.get(name, lexicon.tags_of)
            kinds, spellings = pd.factorize(np.array([spell(form) for form in forms], object))
            values = hashed(spellings.tolist())[kinds][codes]
        elif name == "lemma":
            values = encode_text(mapped(annotation_column(tokens, name, bounds), normal_form))
        elif name == "transitivity":
            known = encode_text(mapped(tokens["lemma"], lexicon.transitivity_of))
            values = np.where(flagged(tokens["pos"], lexicon.is_verb), known, 0)
        elif name in COUNTS:
            counted = (
                flagged(tokens["pos"], lexicon.is_verb)
                if name == "verbs_between"
                else flagged(tokens["form"], is_punctuation)
            )
            values = running_count(counted, bounds)
        elif name in AHEAD:
            values = _ahead(name, tokens, hashed(forms)[codes], lexicon, bounds)
        else:
            values = encode_text(annotation_column(tokens, name, bounds))
        matrix[:, index] = values
    return matrix


def running_count(counted: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each token, how many of its sentence's tokens up to itself are `counted`."""
    totals = np.concatenate([[0], np.cumsum(counted)])
    return totals[1:] - totals[bounds[sentence_numbers(bounds)]]


def _ahead(
    name: str, tokens: pd.DataFrame, forms: np.ndarray, lexicon: Lexicon, bounds: np.ndarray
) -> np.ndarray:
    """What follows a token in its sentence, by way of the next verb."""
    verbs = np.flatnonzero(flagged(tokens["pos"], lexicon.is_verb))
    end = bounds[sentence_numbers(bounds) + 1]
    following = np.searchsorted(verbs, np.arange(len(tokens)), side="right")
    if name == "verbs_ahead":
        return np.minimum(np.searchsorted(verbs, end) - following, 3)
    verb = np.append(verbs, len(tokens))[following]
    values = forms
    if name == "next_verb_tag":
        chunked = any(column in tokens for column in CHUNK_IDS)
        values = encode_text(annotation_column(tokens, "chunk" if chunked else "pos", bounds))
    elif name == "after_verb":
        # The first token past the verb and any auxiliaries, which share its coarse tag.
        coarse, _ = pd.factorize(tokens["cpos"])
        changes = np.flatnonzero(np.diff(coarse, append=-1)) + 1
        verb = np.append(changes, len(tokens))[np.searchsorted(changes, verb, side="right")]
    return np.where(verb < end, np.append(values, 0)[verb], 0)
