"""Each word's surprisal in a language model, and the entropy before it."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from readlab.corpus.texts import context_rows
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.lm.alignment import encode
from readlab.lm.display import spaces_after
from readlab.lm.loading import LanguageModel, load_language_model
from readlab.lm.predictions import LeftToRight, Masked
from readlab.lm.settings import SurprisalMethod
from readlab.lm.vocabulary import Vocabulary
from readlab.lm.word_scores import WordScorer, WordScores

log = logging.getLogger(__name__)


@torch.inference_mode(False)
def surprisal(
    words: pd.DataFrame | Iterable[str] | str,
    model: str | Path,
    *,
    revision: str | None = None,
    **method: Any,
) -> pd.DataFrame:
    """`words` (a word table, or sentences) with the columns `lm_surprisal` and `lm_entropy`.

    There is a row per word, and both are in bits unless `unit` is "nats".
    `model` is a Hugging Face language model's name or folder. A masked one gives pseudo-surprisal,
    which sees later words. `method` takes `context`, `boundary_correction`, `spacing`, `unit`,
    `window`, `overlap` and `precision`: see `lm.settings.SurprisalMethod`. The result's `attrs`
    hold the model, its exact revision, the method, and whether the values `looks_ahead`.
    """
    settings = SurprisalMethod.checked(method)
    words = as_words(words)
    for column in ("lm_surprisal", "lm_entropy"):
        if column in words:
            raise ReadlabError(f"The words already have a column {column!r}. Rename it first.")
    texts = _texts(words, settings.context)
    loaded = load_language_model(model, revision, settings.precision, attention_weights=False)
    result = words.assign(**Surprisal(loaded, settings).columns(words["word"].tolist(), texts))
    result.attrs.update(
        settings, model=loaded.name, revision=loaded.revision, looks_ahead=loaded.masked
    )
    return result


class Surprisal:
    """A model that is ready to score texts."""

    def __init__(self, model: LanguageModel, method: SurprisalMethod) -> None:
        window = method.window or model.window
        if window > model.window:
            raise ReadlabError(f"{model.name} takes a window of at most {model.window} tokens.")
        self._model, self._method, self._vocabulary = model, method, Vocabulary(model)
        self._predictions = (
            Masked(model, window) if model.masked else LeftToRight(model, window, method.overlap)
        )

    def columns(self, cells: list[str], texts: list[list[np.ndarray]]) -> dict[str, np.ndarray]:
        """The values of the rows `cells`. A text has the row positions of each of its sentences."""
        regions = [cell.split() for cell in cells]
        shown = [self._shown([[regions[row] for row in rows] for rows in text]) for text in texts]
        if joined := sum(not space for text in shown for _, space in text[:-1]):
            log.info("%d rows are read with no space before them (see `spacing`).", joined)
        distinct = list(dict.fromkeys(shown))
        by_text = dict(zip(distinct, self._scores(distinct), strict=True))
        rows = np.concatenate([rows for text in texts for rows in text])
        row_of_word = np.repeat(rows, [len(regions[row]) for row in rows])
        by_word = pd.DataFrame(
            {
                name: np.concatenate([getattr(by_text[text], name) for text in shown])
                for name in ("surprisal", "entropy", "erased")
            },
            index=row_of_word,
        )
        by_row = by_word[~by_word["erased"]].groupby(level=0)
        if erased := len(cells) - by_row.ngroups:
            log.warning("The tokenizer erases %d words, whose values are missing.", erased)
        nats = {
            "lm_surprisal": by_row["surprisal"].sum(skipna=False),
            "lm_entropy": by_row["entropy"].first(skipna=False),
        }
        if nats["lm_entropy"].hasnans:
            log.warning(
                "%s has no beginning-of-text token, so each %s's first word has no values.",
                *(self._model.name, self._method.context),
            )
        unit = math.log(2) if self._method.unit == "bits" else 1
        return {name: x.reindex(range(len(cells))).to_numpy() / unit for name, x in nats.items()}

    def _shown(self, sentences: list[list[list[str]]]) -> tuple[tuple[str, bool], ...]:
        """A text's words, each with whether a space follows. Those within a region stay."""
        words = [[word for region in regions for word in region] for regions in sentences]
        spaces = np.array(spaces_after(words)) | (self._method.spacing == "always")
        within = np.ones(len(spaces), dtype=bool)
        within[np.cumsum([len(region) for regions in sentences for region in regions]) - 1] = False
        flat = [word for sentence in words for word in sentence]
        return tuple(zip(flat, (spaces | within).tolist(), strict=True))

    @torch.no_grad()
    def _scores(self, texts: list[tuple[tuple[str, bool], ...]]) -> list[WordScores]:
        spaces = [[space for _, space in text] for text in texts]
        encoded = encode(self._model, [[word for word, _ in text] for text in texts], spaces)
        correct = self._method.boundary_correction and not self._model.masked
        scorer = WordScorer(self._vocabulary, encoded, spaces, correct)
        return scorer.scores(self._predictions.of(encoded))


def _texts(words: pd.DataFrame, context: str) -> list[list[np.ndarray]]:
    """What the model reads in one go, as the row positions of each of its sentences."""
    sentence, _ = pd.factorize(words["sentence_id"])
    return [
        np.split(rows, np.flatnonzero(np.diff(sentence[rows])) + 1)
        for rows in context_rows(words, context)
    ]
