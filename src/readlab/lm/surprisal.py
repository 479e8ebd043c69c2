"""Each word's surprisal in a language model, and the entropy before it."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from readlab.corpus.texts import context_rows, has_texts
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.lm.alignment import encode, row_spaces
from readlab.lm.loading import LanguageModel, load_language_model
from readlab.lm.predictions import LeftToRight, Masked
from readlab.lm.settings import SurprisalMethod
from readlab.lm.vocabulary import Vocabulary
from readlab.lm.word_scores import WordScorer, WordScores

log = logging.getLogger(__name__)

# A text's words, each with whether a space follows it.
Shown = tuple[tuple[str, bool], ...]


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
    Where the words have a `text_id`, the model reads each text whole, and else each sentence.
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
    if settings.context is None:
        settings = settings.model_copy(
            update={"context": "text" if has_texts(words) else "sentence"}
        )
    texts, spaces = context_rows(words, settings.context), row_spaces(words, settings.spacing)
    loaded = load_language_model(model, revision, settings.precision, attention_weights=False)
    columns = Surprisal(loaded, settings).columns(words["word"].tolist(), spaces, texts)
    result = words.assign(**columns)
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

    def columns(
        self, cells: list[str], spaces: np.ndarray, texts: list[np.ndarray]
    ) -> dict[str, np.ndarray]:
        """The values of the rows `cells`. `spaces` says of each row whether a space follows it,
        and `texts` has the row positions of each stretch that the model reads in one go."""
        regions = [cell.split() for cell in cells]
        shown = [_shown([regions[row] for row in rows], spaces[rows].tolist()) for rows in texts]
        if joined := sum(not space for text in shown for _, space in text[:-1]):
            log.info("%d rows are read with no space before them (see `spacing`).", joined)
        distinct = list(dict.fromkeys(shown))
        by_text = dict(zip(distinct, self._scores(distinct), strict=True))
        rows = np.concatenate(texts)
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

    @torch.no_grad()
    def _scores(self, texts: list[Shown]) -> list[WordScores]:
        spaces = [[space for _, space in text] for text in texts]
        encoded = encode(self._model, [[word for word, _ in text] for text in texts], spaces)
        correct = self._method.boundary_correction and not self._model.masked
        scorer = WordScorer(self._vocabulary, encoded, spaces, correct)
        return scorer.scores(self._predictions.of(encoded))


def _shown(regions: list[list[str]], spaces: list[bool]) -> Shown:
    """The regions' words. Those inside a region always have a space after them."""
    return tuple(
        (word, space or count < len(region))
        for region, space in zip(regions, spaces, strict=True)
        for count, word in enumerate(region, start=1)
    )
