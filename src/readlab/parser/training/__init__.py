"""Train a model: tokeniser, lexicon, tagger and parser."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, replace
from hashlib import sha256
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.leakage import find_leaks, sentence_hashes
from readlab.corpus.treebank import Paths, Treebank, as_treebank
from readlab.parser.model import Model
from readlab.parser.model.decoding import Parser
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.tagger import Tagger
from readlab.parser.model.tokens import sentence_bounds, sentence_numbers, treebank_tokens
from readlab.parser.training.feature_set import BUNDLED, FeatureSet, feature_files, load_feature_set
from readlab.parser.training.learners import train_parser
from readlab.parser.training.lexicon import build_lexicon
from readlab.parser.training.tagger import train_tagger
from readlab.parser.training.tokeniser import train_tokeniser
from readlab.parser.training.words import count_words, fit_words

__all__ = ["BUNDLED", "feature_files", "load_feature_set", "train"]

log = logging.getLogger(__name__)

_FOLDS = 5


def train(
    treebank: Treebank | Paths,
    features: str | PathLike[str] = "generative",
    labelled: bool = False,
    *,
    stimuli: pd.DataFrame | Iterable[str] | None = None,
    threads: int | None = None,
) -> Model:
    """Train on a treebank, with a bundled feature set's name or the path of a YAML file.

    Sentences that equal or nearly equal one of the `stimuli` (a word table or sentences) are left
    out. The same input gives the same model, on any number of `threads`. Of a folder, only the
    training files are read. A name such as `UD_French-Sequoia` fetches that treebank.
    """
    settings = load_feature_set(features)
    treebank = as_treebank(treebank, "train")
    leaks = [] if stimuli is None else find_leaks(treebank, stimuli)["sentence_id"].tolist()
    if stimuli is not None:
        log.info("Left out %d sentences that equal or nearly equal a stimulus.", len(leaks))
    treebank = treebank.without(leaks)
    treebank.require_trees()
    visible = treebank.visible()
    gold, seen = treebank_tokens(treebank), treebank_tokens(visible)
    settings = settings.fitted_to(gold.columns.tolist(), labelled)
    lexicon = build_lexicon(seen, settings.verbs, settings.objects)
    if settings.generative:
        tagger = Tagger([], "", incremental=True)
        parser = _train_generative(seen, lexicon, settings, labelled, threads)
    else:
        log.info("Training the tagger on %d sentences.", len(treebank))
        tagger = train_tagger(seen, lexicon, settings, settings.columns, threads)
        tables = [] if settings.annotation == "tagged" else [gold]
        if settings.annotation != "gold":
            tables.append(_jackknifed(seen, settings, settings.columns, threads))
        log.info("Training the parser.")
        parser, _ = train_parser(tables, lexicon, settings, labelled)
    provenance = {
        "readlab": version("readlab"),
        "features": Path(features).name,
        "labelled": labelled,
        "settings": {k: v for k, v in asdict(settings).items() if "templates" not in k},
        "sentences": len(treebank),
        "tokens": len(gold),
        "treebank_sha256": _fingerprint(treebank),
        "sources": treebank.sources,
        "left_out": leaks,
    }
    tokeniser = train_tokeniser(visible)
    if tokeniser.warning:
        log.warning("%s", tokeniser.warning)
    return Model(provenance, tokeniser, lexicon, tagger, parser, sentence_hashes(treebank))


def _train_generative(
    tokens: pd.DataFrame,
    lexicon: Lexicon,
    settings: FeatureSet,
    labelled: bool,
    threads: int | None,
) -> Parser:
    """It learns from the gold tags, with the other columns as the vocabulary gives them."""
    words, found = count_words(tokens, settings, settings.columns)
    tokens = tokens[["sentence_id", "form", "gold_head", "gold_label"]]
    tokens = tokens.join(words.vocabulary.annotation(found))
    parser, examples = train_parser([tokens], lexicon, settings, labelled, words)
    log.info("Training the model of the next word.")
    capitals = words.vocabulary.look_up(tokens["form"])[:, 2]
    return replace(
        parser, words=fit_words(words, parser.columns, examples, found, capitals, threads)
    )


def _jackknifed(
    tokens: pd.DataFrame, settings: FeatureSet, needed: list[str], threads: int | None
) -> pd.DataFrame:
    """The tokens with tags as new text gets them: each fold's from a tagger that never saw it."""
    sentence = sentence_numbers(sentence_bounds(tokens))
    if sentence[-1] == 0:
        return tokens
    # Folds are runs of sentences, as a document's own names and topics would help its tagger.
    fold = sentence * _FOLDS // (sentence[-1] + 1)
    parts = []
    for number in np.unique(fold):
        log.info("Tagging part %d of %d with a tagger trained on the rest.", number + 1, _FOLDS)
        rest, part = (
            tokens[rows].reset_index(drop=True) for rows in (fold != number, fold == number)
        )
        lexicon = build_lexicon(rest, settings.verbs, settings.objects)
        tagger = train_tagger(rest, lexicon, settings, needed, threads)
        trees = part[["sentence_id", "form", "gold_head", "gold_label"]]
        parts.append(trees.join(tagger.tag(part, lexicon, threads=threads)))
    return pd.concat(parts, ignore_index=True)


def _fingerprint(treebank: Treebank) -> str:
    digest = sha256()
    for sentence in treebank:
        lines = ("\t".join(map(str, token)) + "\n" for token in sentence.tokens)
        digest.update("".join([*lines, "\n"]).encode())
    return digest.hexdigest()
