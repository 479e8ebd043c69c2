"""Score a model against a treebank's trees."""

import logging
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from readlab.corpus.leakage import MOST_SHARED, seen_share
from readlab.corpus.treebank import Paths, Treebank, as_treebank
from readlab.parser.model import Model, as_model
from readlab.parser.model.compiled.beam import ENDING, SURPRISAL
from readlab.parser.model.tokens import sentence_bounds, sentence_numbers, treebank_tokens
from readlab.parser.token_scores import tokenise_treebank

log = logging.getLogger(__name__)


def evaluate(
    model: Model | str | PathLike[str],
    treebank: Treebank | Paths,
    k: int | None = None,
    from_text: bool = False,
    *,
    gold_tokens: bool = False,
    threads: int | None = None,
) -> dict[str, Any]:
    """`uas`, and `las` if the model is labelled, in percent of all `tokens`, punctuation included.

    The parser reads the treebank's tokens and annotation. An incremental model gets no annotation,
    which looks ahead, and no NULL tokens (see `Treebank.visible`); `tag_accuracy` is then that of
    its own `pos`. With `from_text` any model is scored so, and also splits the text itself, unless
    `gold_tokens` is set or the treebank does not show its text. `token_f1` then scores its tokens,
    and the other scores are F1 too: a wrong token has a wrong head and tag.

    A generative model's `perplexity` counts sentences' ends, and an unknown word as its class.
    Of a folder, only the test files are read.
    """
    model, treebank = as_model(model), as_treebank(treebank, "test")
    treebank.require_trees()
    _warn(model, treebank)
    tagged = from_text or model.parser.incremental
    treebank = treebank.visible() if tagged else treebank
    gold = tokens = treebank_tokens(treebank)
    matches, scores = np.arange(len(gold)), {}
    if from_text and not gold_tokens and treebank.shows_text():
        forms, sentences, matches, scores["token_f1"] = tokenise_treebank(model.tokeniser, treebank)
        ids = [treebank.sentences[number].id for number in sentences]
        tokens = pd.DataFrame({"sentence_id": ids, "form": forms})
    if tagged:
        tokens = tokens[["sentence_id", "form"]]
        tokens = tokens.join(model.tagger.tag(tokens, model.lexicon, threads=threads))
    k = model.parser.usual_k if k is None else k
    parses = model.parser.run(tokens, model.lexicon, k, threads=threads)
    if model.parser.words:
        nats = parses.measures[:, [SURPRISAL, ENDING]].sum()
        scores["perplexity"] = float(np.exp(nats / (len(tokens) + len(treebank))))
        tokens = tokens.join(model.parser.words.vocabulary.annotation(parses.analyses))

    def agrees(ours: Any, theirs: Any) -> np.ndarray:
        return (matches >= 0) & (np.asarray(ours) == np.asarray(theirs)[matches])

    gold_heads = _head_rows(gold, gold["gold_head"].to_numpy(), np.arange(len(gold)))
    right = {"uas": agrees(_head_rows(tokens, parses.heads, matches), gold_heads)}
    if model.parser.labels:
        right["las"] = right["uas"] & agrees(model.parser.label_names(parses), gold["gold_label"])
    if tagged:
        right["tag_accuracy"] = agrees(tokens["pos"], gold["pos"])
    mean_count = (len(tokens) + len(gold)) / 2
    shares = {name: 100 * float(own.sum() / mean_count) for name, own in right.items()}
    return shares | scores | {"tokens": len(gold), "k": int(k), "from_text": tagged}


def _head_rows(tokens: pd.DataFrame, heads: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """Each token's head as its number among the treebank's tokens. The root's head is -2."""
    bounds = sentence_bounds(tokens)
    return np.where(heads > 0, matches[bounds[sentence_numbers(bounds)] + heads - 1], -2)


def _warn(model: Model, treebank: Treebank) -> None:
    if model.tokeniser.warning:
        log.warning("%s", model.tokeniser.warning)
    seen = 0 if model.sentence_hashes is None else seen_share(treebank, model.sentence_hashes)
    if seen > MOST_SHARED:
        log.warning(
            "The model was trained on %.0f%% of these sentences, so the scores are too high.",
            100 * seen,
        )
