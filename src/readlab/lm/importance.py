"""Each word's relative importance to a language model."""

import logging
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from readlab.corpus.words import as_words, sentence_rows
from readlab.errors import ReadlabError
from readlab.lm.alignment import Encoded, encode, row_spaces
from readlab.lm.attention import token_attention
from readlab.lm.checkpoint import Checkpoint
from readlab.lm.loading import load_language_model
from readlab.lm.saliency import Saliency
from readlab.lm.settings import Method

log = logging.getLogger(__name__)


@torch.inference_mode(False)
@torch.enable_grad()
def importance(
    words: pd.DataFrame | Iterable[str] | str,
    model: str | Path,
    *,
    revision: str | None = None,
    checkpoint: str | Path | None = None,
    **method: Any,
) -> pd.DataFrame:
    """`words` (a word table, or sentences) with the columns `saliency` and `attention`.

    There is a row per word. The scores have no unit, and compare the words of one sentence.
    `model` is a Hugging Face language model's name or folder. Each sentence is scored on its own,
    and a word's score is the sum over its tokens (Hollenstein and Beinborn 2021). `method` takes
    `gradient`, `steps`, `masking`, `attention_layer`, `spacing` and `precision`: see
    `lm.settings.Method`. `attention` is missing for a model that has none, such as Mamba.
    Finished sentences are kept in the file `checkpoint`, from which another call goes on.
    The result's `attrs` hold the model, its exact revision and the method.
    """
    settings = Method.checked(method)
    words = as_words(words)
    for column in ("saliency", "attention"):
        if column in words:
            raise ReadlabError(f"The words already have a column {column!r}. Rename it first.")
    rows, spaces = sentence_rows(words), row_spaces(words, settings.spacing)
    cells = [" ".join(cell.split()) for cell in words["word"]]
    loaded = load_language_model(model, revision, settings.precision)
    sentences = encode(
        loaded,
        [[cells[row] for row in positions] for positions in rows],
        [spaces[positions].tolist() for positions in rows],
    )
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

    scorer = Saliency(loaded, settings)
    attention = by_word(token_attention(loaded, sentences, settings.attention_layer))
    path = Path(checkpoint) if checkpoint else None
    saliency = _resumed(scorer, sentences, path, f"{loaded.revision} {settings!r}")
    result = words.assign(saliency=by_word(saliency), attention=attention)
    if erased := int(result["saliency"].isna().sum()):
        log.warning("The tokenizer erases %d words, whose scores are missing.", erased)
    result.attrs.update(settings, model=loaded.name, revision=loaded.revision)
    return result


def _resumed(
    scorer: Saliency, sentences: list[Encoded], path: Path | None, context: str
) -> list[np.ndarray]:
    """Token saliencies. Each distinct sentence that the checkpoint lacks is computed once."""
    with closing(Checkpoint(path, context)) as checkpoint:
        keys = [checkpoint.key(sentence) for sentence in sentences]
        distinct = dict(zip(keys, sentences, strict=True))
        scores = {key: kept for key in distinct if (kept := checkpoint.get(key)) is not None}
        if scores:
            log.info("Going on after the %d sentences in %s.", len(scores), path)
        wanted = [key for key in distinct if key not in scores]
        for index, computed in scorer.of([distinct[key] for key in wanted]):
            checkpoint.put(wanted[index], computed)
            scores[wanted[index]] = computed
    return [scores[key] for key in keys]
