"""The usual controls: predictors that need no model."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import regex

from readlab.corpus.forms import as_typed, bare, caseless
from readlab.corpus.words import as_words, follows_gap, positions_run_on, sentence_rows
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain
from readlab.io.labels import groups, varies

log = logging.getLogger(__name__)

_GRAPHEME = regex.compile(r"\X")
_SENTENCE_START = ""

Words = pd.DataFrame | Iterable[str] | str


def controls(
    words: Words, *, language: str | None = None, counts_from: Words | None = None
) -> pd.DataFrame:
    """`words` (a word table, or sentences) with `word_length` and `word_position`.

    `language` adds wordfreq's `word_frequency`. `counts_from`, a reference text in the same form
    as `words`, adds `bigram_frequency`, and `word_frequency` if no language is given. Length is in
    graphemes, positions count from 1, and frequencies are Zipf values: log10 of the count per
    billion words. A column that `words` already has is kept.
    """
    words = as_words(words, whole=False)
    index = words["word_index"].astype(int)
    first: int | pd.Series = min(index.min(), 1)
    if positions_run_on(words):
        first = index.groupby(groups(words, ["sentence_id"])).transform("min")
    position = (index - first + 1).to_numpy()
    columns: dict[str, Any] = {"word_length": word_length(words["word"]), "word_position": position}
    if counts_from is not None:
        columns |= _counted_frequencies(words, as_words(counts_from, whole=False), language)
    if language is not None:
        # wordfreq would give a lone comma the value of the rarest word.
        is_mark = words["word"].map({w: not _forms(w, str) for w in words["word"].unique()})
        columns["word_frequency"] = word_frequency(words["word"], language).mask(is_mark)
    for name in words.columns:
        if columns.pop(plain(name), None) is not None:
            refuse_sentence_column(words, name)
            log.info("The words have their own %s, which is kept.", name)
    return words.assign(**columns)


def refuse_sentence_column(table: pd.DataFrame, name: str) -> None:
    """Stimuli often have their target word's length or frequency, under a control's name."""
    sentence = groups(table, ["sentence_id"])
    if varies(table["word_index"], sentence).any() and not varies(table[name], sentence).any():
        raise ReadlabError(
            f"The column {name!r} is the same throughout each sentence, so it cannot stand for "
            f"each word's own. Rename it, as in target_{name}."
        )


def refuse_other_language(words: pd.Series, language: str) -> None:
    """Refuse words that are, on average, ten times as frequent in another of wordfreq's lists."""
    from wordfreq import available_languages, get_frequency_dict

    sample = words.iloc[:: len(words) // 500 + 1]
    spelling = caseless(sample, language)
    forms = [form for region in sample for form in _forms(region, spelling)]

    def mean_zipf(code: str) -> float:
        shares = get_frequency_dict(code, "small")
        return fmean(math.log10(shares.get(form, 1e-7)) + 9 for form in forms)

    # Running text has about 5.5. The other lists are slow to load.
    if len(forms) >= 20 and (own := mean_zipf(language)) < 4.5:
        best = max(available_languages("small"), key=mean_zipf)
        if mean_zipf(best) > own + 1:
            raise ReadlabError(
                f"controls.language is {language}, but the words look like {best}. Correct it, or "
                "give the frequencies in a column of your own."
            )


def word_length(words: pd.Series) -> pd.Series:
    """Length in graphemes, so that a letter with its accent or vowel sign counts once."""
    return words.map({word: len(_GRAPHEME.findall(word)) for word in words.unique()})


def word_frequency(words: pd.Series, language: str) -> pd.Series:
    """wordfreq's Zipf value: log10 of a word's count per billion words, and 0 if it is unlisted.

    A region of several words has the mean of their values.
    """
    from wordfreq import available_languages, zipf_frequency

    if language not in available_languages():
        raise unknown("language in wordfreq", language, sorted(available_languages()))
    try:
        zipf_frequency("a", language)
    except ImportError as error:
        raise ReadlabError(
            f"Frequencies in {language} need more packages: pip install 'wordfreq[cjk]'."
        ) from error
    zipf = {
        region: fmean(zipf_frequency(w, language) for w in _forms(region, as_typed) or [region])
        for region in words.unique()
    }
    return words.map(zipf)


def _counted_frequencies(
    words: pd.DataFrame, reference: pd.DataFrame, language: str | None
) -> dict[str, np.ndarray]:
    """Zipf values of each word, and of the pair that it ends, as counted in `reference`."""
    spelling = caseless(reference["word"].unique(), language)
    counted = cache(lambda region: _forms(region, spelling))
    pairs: Counter[tuple[str, str]] = Counter()
    text = reference["word"].to_numpy()
    for rows in sentence_rows(reference):
        forms = [form for region in text[rows] for form in counted(region)]
        pairs.update(pairwise([_SENTENCE_START, *forms]))
    singles: Counter[str] = Counter()
    for (_, form), count in pairs.items():
        singles[form] += count

    of_word, of_pair = _zipf(singles), _zipf(pairs)
    single, paired = np.full((2, len(words)), np.nan)
    text = words["word"].to_numpy()
    for rows in sentence_rows(words):
        last = _SENTENCE_START
        for row in rows.tolist():
            if forms := counted(text[row]):
                single[row] = fmean(map(of_word, forms))
                paired[row] = fmean(map(of_pair, pairwise([last, *forms])))
                last = forms[-1]
    paired[follows_gap(words)] = np.nan
    return {"word_frequency": single, "bigram_frequency": paired}


def _zipf(counts: Counter[Any]) -> Callable[[Any], float]:
    """One is added to every count, so that what was never seen has a logarithm too."""
    total = counts.total() + len(counts)
    return lambda key: math.log10((counts[key] + 1) / max(total, 1)) + 9


def _forms(region: str, spelling: Callable[[str], str]) -> list[str]:
    """A region's words. Punctuation that stands alone is none."""
    return [spelling(word) for word in region.split() if bare(word)]
