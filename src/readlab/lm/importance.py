"""Each word's relative importance to a masked language model."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.words import as_words, sentence_rows
from readlab.errors import ReadlabError
from readlab.lm.alignment import encode
from readlab.lm.attention import token_attention
from readlab.lm.loading import load_masked_model
from readlab.lm.saliency import token_saliency

log = logging.getLogger(__name__)


def importance(
    words: pd.DataFrame | Iterable[str] | str, model: str | Path, *, revision: str | None = None
) -> pd.DataFrame:
    """`words` (a word table, or sentences) with the columns `saliency` and `attention`.

    `model` is a Hugging Face masked language model's name or folder. Each sentence is scored on
    its own, and a word's score is the sum over its tokens (Hollenstein and Beinborn 2021).
    The result's `attrs` hold the `model` and the exact `revision` that it had on the hub.
    """
    words = as_words(words)
    for column in ("saliency", "attention"):
        if column in words:
            raise ReadlabError(f"The words already have a column {column!r}. Rename it first.")
    loaded = load_masked_model(model, revision)
    rows = sentence_rows(words)
    text = words["word"].to_numpy()
    sentences = encode(loaded, [list(text[positions]) for positions in rows])
    for positions, sentence in zip(rows, sentences, strict=True):
        if len(sentence.ids) > loaded.window:
            raise ReadlabError(
                f"Sentence {words['sentence_id'].iloc[positions[0]]} has {len(sentence.ids)} "
                f"tokens, and {loaded.name} takes at most {loaded.window}. Split the sentence."
            )

    def by_word(token_scores: list[np.ndarray]) -> np.ndarray:
        column = np.empty(len(words))
        for positions, sentence, scores in zip(rows, sentences, token_scores, strict=True):
            column[positions] = sentence.sum_by_word(scores)
        return column

    attention = by_word(token_attention(loaded, sentences))
    if erased := int(np.isnan(attention).sum()):
        log.warning("The tokenizer erases %d words, whose scores are missing.", erased)
    result = words.assign(saliency=by_word(token_saliency(loaded, sentences)), attention=attention)
    result.attrs = {"model": loaded.name, "revision": loaded.revision}
    return result
