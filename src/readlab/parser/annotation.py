"""From displayed words to annotated tokens, by the tagger and from a treebank that has them."""

import logging
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise
from os import PathLike

import numpy as np
import pandas as pd

from readlab.corpus.leakage import SentenceIndex, pieces
from readlab.corpus.treebank import Treebank
from readlab.corpus.treebank.conll import UNSEEN
from readlab.corpus.treebank.spelling import normal_form
from readlab.corpus.words import KEY, as_words, sentence_rows
from readlab.parser.model import Model, as_model
from readlab.parser.model.columns import annotation_column
from readlab.parser.model.tokens import MISSING, sentence_bounds, text_column, treebank_tokens

log = logging.getLogger(__name__)

# Below this similarity, shared words are more likely chance than a sentence's origin.
_LEAST_SIMILARITY = 0.4
_LEAST_KNOWN_TAGS = 0.95


def annotate(
    model: Model | str | PathLike[str],
    words: pd.DataFrame | Iterable[str],
    source: Treebank | None = None,
    *,
    threads: int | None = None,
) -> pd.DataFrame:
    """The token table for `words`: their tokens, with every column that the model reads.

    Tokens that align with the most similar sentence of `source` are `carried`: they keep its
    annotation. An incremental model carries none, because that annotation looks ahead. Where all
    of a sentence aligns, `gold_head` has its tree, counting the sentence's tokens from 1.
    A generative model needs only the forms, as it chooses the tags while it parses.
    """
    model = as_model(model)
    tokens = tokenise(model, as_words(words))
    if not source:
        tags = model.tagger.tag(tokens, model.lexicon, threads=threads)
        return tokens.join(tags).assign(carried=False)
    source = source.visible()
    gold = treebank_tokens(source)
    return _carry(model, tokens, gold, _align(tokens, source, gold), threads)


def annotate_treebank(
    model: Model, treebank: Treebank, from_text: bool = False, threads: int | None = None
) -> pd.DataFrame:
    """The token table for a treebank's displayed words, with its own tokens and trees.

    Its annotation is kept too, unless `from_text` is set or the model is incremental.
    """
    gold = treebank_tokens(treebank.visible())
    shown = [s.words[token.word] for s in treebank for token in s.tokens if token.word != UNSEEN]
    gold.insert(len(KEY), "word", shown)
    heads = gold.pop("gold_head").astype("Int64")
    heads = heads.where(heads >= 0)
    forms = gold[[*KEY, "word", "form"]]
    if from_text or not _can_carry(model, gold):
        tags = model.tagger.tag(forms, model.lexicon, threads=threads)
        return forms.join(tags).assign(carried=False, gold_head=heads)
    absent = dict.fromkeys((name for name in model.tagger.supplies if name not in gold), MISSING)
    return gold.drop(columns="gold_label").assign(**absent, carried=True, gold_head=heads)


def tokenise(model: Model, words: pd.DataFrame) -> pd.DataFrame:
    """Each token's `form`, with its `word` and that word's key. `words` has passed `as_words`.

    Where a row holds a region of several words, `word_part` says which of them has the token.
    """
    if model.tokeniser.warning:
        log.warning("%s", model.tokeniser.warning)
    sentences = sentence_rows(words)
    order = np.concatenate(sentences)
    codes, distinct = pd.factorize(words["word"])
    texts = distinct.tolist()
    regions = [model.tokeniser.split_region(text) for text in texts]
    if model.tokeniser.contexts:
        earlier = np.full(len(words), -1)
        earlier[np.concatenate([rows[1:] for rows in sentences])] = np.concatenate(
            [codes[rows[:-1]] for rows in sentences]
        )
        ambiguous = np.array([model.tokeniser.is_ambiguous(text.split()[0]) for text in texts])
        for row in np.flatnonzero(ambiguous[codes] & (earlier >= 0)):
            previous = texts[earlier[row]].split()[-1]
            regions.append(model.tokeniser.split_region(texts[codes[row]], previous))
            codes[row] = len(regions) - 1
    sizes = np.array([sum(map(len, region)) for region in regions])
    counts, firsts = sizes[codes[order]], (np.cumsum(sizes) - sizes)[codes[order]]
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    pairs = [(n, form) for own in regions for n, split in enumerate(own, start=1) for form in split]
    (parts, forms), chosen = zip(*pairs, strict=True), np.repeat(firsts, counts) + within
    keys = words[[*KEY, "word"]].iloc[np.repeat(order, counts)].reset_index(drop=True)
    return keys.assign(word_part=np.array(parts)[chosen], form=text_column(forms, chosen))


def _can_carry(model: Model, gold: pd.DataFrame) -> bool:
    """Whether the model may read this annotation: not if it looks ahead, or is of another kind."""
    if model.parser.incremental:
        return False
    tags, ids = model.tagger.columns[0].classes, model.tagger.chunk_ids
    alike = gold["pos"].isin(tags).mean() >= _LEAST_KNOWN_TAGS
    if alike and (ids in gold or ids not in model.tagger.supplies):
        return True
    log.warning("The treebank is not annotated as the model's was, so the tagger annotates it.")
    return False


def _align(tokens: pd.DataFrame, source: Treebank, gold: pd.DataFrame) -> np.ndarray:
    """For each token, the row of `gold` that it aligns with, or -1."""
    index = SentenceIndex([pieces(sentence.words) for sentence in source])
    starts, forms = sentence_bounds(gold), tokens["form"].tolist()
    origins = np.full(len(tokens), -1)
    for first, last in pairwise(sentence_bounds(tokens)):
        nearest, _ = index.nearest(pieces(forms[first:last]), _LEAST_SIMILARITY)
        if nearest is not None:
            theirs = [normal_form(token.form) for token in source.sentences[nearest].tokens]
            matcher = SequenceMatcher(None, forms[first:last], theirs, autojunk=False)
            for own, other, size in matcher.get_matching_blocks():
                origins[first + own :][:size] = starts[nearest] + other + np.arange(size)
    return origins


def _carry(
    model: Model,
    tokens: pd.DataFrame,
    gold: pd.DataFrame,
    origins: np.ndarray,
    threads: int | None,
) -> pd.DataFrame:
    bounds, gold_bounds = sentence_bounds(tokens), sentence_bounds(gold)
    carried = (origins >= 0) & _can_carry(model, gold)
    names = ["lemma", *(column.name for column in model.tagger.columns)]
    theirs = pd.DataFrame({name: annotation_column(gold, name, gold_bounds) for name in names})
    given = theirs.reindex(np.where(carried, origins, -1)).reset_index(drop=True)
    if "chunk" in given:
        # Whether a token begins its chunk is known only if the token before it carries over too.
        unsure = carried & (np.diff(origins, prepend=-1) != 1)
        unsure[1:] |= carried[1:] & ~carried[:-1]
        guess = model.tagger.tag(
            tokens, model.lexicon, given.assign(chunk=given["chunk"].mask(unsure)), threads
        )
        marks = annotation_column(guess, "chunk", bounds).str[:2]
        given["chunk"] = given["chunk"].mask(unsure, marks + given["chunk"].str[2:])
    tags = model.tagger.tag(tokens, model.lexicon, given, threads)

    heads = pd.Series(pd.NA, tokens.index, dtype="Int64")
    ends = dict(pairwise(gold_bounds.tolist()))
    for first, last in pairwise(bounds):
        rows = np.arange(origins[first], ends.get(origins[first], origins[first]))
        if np.array_equal(origins[first:last], rows) and gold["gold_head"].iloc[rows[0]] >= 0:
            heads.iloc[first:last] = gold["gold_head"].to_numpy()[rows]
    log.info("Carried the treebank's annotation over to %d of %d tokens.", carried.sum(), len(tags))
    return tokens.join(tags).assign(carried=carried, gold_head=heads)
