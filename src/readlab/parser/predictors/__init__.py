"""Syntactic predictors of reading difficulty, for each word as it was displayed."""

import logging
import math
from collections.abc import Iterable
from os import PathLike

import numpy as np
import pandas as pd

from readlab.corpus.words import KEY, as_words, sentence_rows
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import with_columns
from readlab.parser.annotation import annotate
from readlab.parser.model import Model, as_model
from readlab.parser.model.compiled.beam import ENTROPY, LEXICAL, PARSE_TIME, RETRIEVAL, SURPRISAL
from readlab.parser.model.tokens import flagged, sentence_bounds, sentence_numbers
from readlab.parser.predictors.locality import is_unread, locality_costs, word_starts
from readlab.parser.predictors.retrieval import Retrieval

__all__ = ["Retrieval", "describe_columns", "gold_costs", "parse", "parse_trees"]

log = logging.getLogger(__name__)

_NATS_IN = {"bits": math.log(2), "nats": 1.0}


def describe_columns(generative: bool) -> dict[str, str]:
    """The columns that `parse` gives, each with its name in print."""
    quantity = "word probability" if generative else "beam pruning"
    parts = {"syntactic_surprisal": "syntactic surprisal", "lexical_surprisal": "lexical surprisal"}
    return {
        "surprisal": f"surprisal ({quantity})",
        **(parts if generative else {}),
        "retrieval": "retrieval cost",
        "parse_time": "parse time",
        "integration": "integration cost",
        "storage": "storage cost",
        "entropy": "entropy of the parses",
        "log_prefix_probability": f"log prefix probability ({quantity})",
        "surprisal_no_punctuation": f"surprisal without punctuation ({quantity})",
    }


def parse(
    model: Model | str | PathLike[str],
    words: pd.DataFrame | Iterable[str],
    k: int | None = None,
    *,
    tokens: pd.DataFrame | None = None,
    unit: str = "bits",
    retrieval: Retrieval | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """`words` (a word table or sentences) with the predictors from a beam of `k` states.

    With a generative model, `surprisal` is minus the log of the word's probability, and the sum of
    `syntactic_surprisal` and `lexical_surprisal`; `k` is 100 by default. With any other, it is
    minus the log of the share of probability that the beam keeps; `k` is 10 by default.

    The surprisals, `entropy` and `log_prefix_probability` are in `unit`,
    and `retrieval` and `parse_time` in ms. `integration` and `storage` are counted on the finished
    tree, so they depend on later words. `tokens` is a table from `annotate`, for these words.
    """
    if unit not in _NATS_IN:
        raise unknown("unit", unit, _NATS_IN)
    model, words = as_model(model), as_words(words)
    if tokens is None:
        tokens = annotate(model, words, threads=threads)
    tokens = _complete(model, tokens)
    bounds = sentence_bounds(tokens)
    starts = word_starts(tokens, bounds)
    places = _places(words, tokens, starts, bounds)
    timing, over = (retrieval or Retrieval()).for_beam()
    measures, heads, *_ = model.parser.run(tokens, model.lexicon, k, threads, timing, over)

    lasts = np.append(starts[1:], len(tokens)) - 1
    surprisal = measures[:, SURPRISAL] / _NATS_IN[unit]
    parts = {}
    if model.parser.words:
        # An unknown word gets its own share of the probability of its class.
        vocabulary = model.parser.words.vocabulary
        in_class = np.log(vocabulary.sizes[vocabulary.numbers(tokens["form"])]) / _NATS_IN[unit]
        lexical = measures[:, LEXICAL] / _NATS_IN[unit]
        parts = {
            "syntactic_surprisal": np.add.reduceat((surprisal - lexical).clip(0), starts),
            "lexical_surprisal": np.add.reduceat(lexical.clip(0) + in_class, starts),
        }
        surprisal += in_class
    so_far = pd.Series(surprisal).groupby(sentence_numbers(bounds)).cumsum().to_numpy()
    unpunctuated = np.where(flagged(tokens["form"], is_unread), 0, surprisal)
    columns = {
        "surprisal": np.add.reduceat(surprisal, starts),
        **parts,
        "retrieval": np.add.reduceat(measures[:, RETRIEVAL], starts),
        "parse_time": np.add.reduceat(measures[:, PARSE_TIME], starts),
        **locality_costs(tokens, heads),
        "entropy": measures[lasts, ENTROPY] / _NATS_IN[unit],
        "log_prefix_probability": 0 - so_far[lasts],
        "surprisal_no_punctuation": np.add.reduceat(unpunctuated, starts),
    }
    if replaced := [name for name in columns if name in words]:
        log.warning("The result replaces the input's own %s.", ", ".join(replaced))
    return words.assign(**{name: values[places] for name, values in columns.items()})


def parse_trees(
    model: Model, tokens: pd.DataFrame, k: int | None = None, *, threads: int | None = None
) -> pd.DataFrame:
    """A table from `annotate` with each token's `head` and `label` in the most probable tree.

    A generative model also adds that tree's tags, and the lemmas and attributes that go with them.
    """
    tokens = _complete(model, tokens)
    parses = model.parser.run(tokens, model.lexicon, k, threads=threads)
    if model.parser.words:
        tags = model.parser.words.vocabulary.annotation(parses.analyses)
        tags["lemma"] = model.lexicon.lemmas(tokens["form"], tags["pos"])
        tokens = tokens.assign(**{name: tags[name] for name in tags.columns})
    return tokens.assign(head=parses.heads, label=model.parser.label_names(parses))


def gold_costs(tokens: pd.DataFrame) -> pd.DataFrame:
    """`integration` and `storage` for the words of the sentences that have a `gold_head`."""
    has_tree = tokens["gold_head"].notna() if "gold_head" in tokens else np.zeros(len(tokens), bool)
    tokens = tokens[has_tree].reset_index(drop=True)
    if tokens.empty:
        return tokens[KEY].assign(integration=0, storage=0)
    keys = tokens[KEY].iloc[word_starts(tokens, sentence_bounds(tokens))].reset_index(drop=True)
    return keys.assign(**locality_costs(tokens, tokens["gold_head"].to_numpy(np.int64)))


def _complete(model: Model, tokens: pd.DataFrame) -> pd.DataFrame:
    """Refuse a token table that another model made, and that lacks what this one reads."""
    tokens = with_columns(tokens, [*KEY, "word", "form"])
    if tokens.empty:
        raise ReadlabError("The token table has no tokens.")
    for name in model.tagger.supplies:
        if name not in tokens:
            raise ReadlabError(f"The tokens have no {name!r}. Annotate them with this model.")
    return tokens.reset_index(drop=True)


def _places(
    words: pd.DataFrame, tokens: pd.DataFrame, starts: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """For each row of `words`, its number among the token table's words."""
    theirs = tokens[KEY].iloc[starts]
    rows = sentence_rows(theirs)
    in_order = len(rows) == len(bounds) - 1 and (np.diff(np.concatenate(rows)) > 0).all()
    if not in_order or theirs.duplicated().any():
        raise ReadlabError("The token table's rows must stay in the order that `annotate` gave.")
    places = pd.MultiIndex.from_frame(theirs).get_indexer(pd.MultiIndex.from_frame(words[KEY]))
    absent = (places < 0) | (tokens["word"].array.take(starts[places]) != words["word"].array)
    if absent.any():
        sentence, index = (words[column].iloc[np.argmax(absent)] for column in KEY)
        raise ReadlabError(
            f"The token table has no tokens for sentence {sentence}, word {index}. "
            "Annotate these words again."
        )
    return places
