"""Words from whatever a command is given: text, a table of words or sentences, or a treebank."""

from pathlib import Path
from typing import Any

import pandas as pd

from readlab.corpus.settings import StimuliSettings
from readlab.corpus.study.formats import linger
from readlab.corpus.study.stimuli import as_stimuli, has_regions, holds_table, read_stimuli
from readlab.corpus.tables import STANDARD_SPELLING
from readlab.corpus.treebank import is_treebank, read_treebank, treebank_words
from readlab.corpus.words import KEY, as_words
from readlab.io.columns import plain
from readlab.io.tables import naming


def read_words(path: str | Path, **keys: Any) -> pd.DataFrame:
    """The word table of a treebank, a table, Linger's items, or text.

    It has a row for each word, with `sentence_id`, `word_index`, `word` and a table's other
    columns. A line or row with several sentences is split, unless it has a `sentence_id`. The
    keywords are the keys of stimuli in docs/readings.md, such as `encoding="cp1251"`,
    `columns={"text_id": "story"}` and `split_sentences=False`.
    """
    path = Path(path)
    settings = StimuliSettings.checked({"file": str(path), **keys})
    with naming(path):
        if is_treebank(path):
            return as_words(treebank_words(read_treebank(path, settings.encoding)))
        cells = read_stimuli(path, settings)
        if not (settings.separator or linger.holds_items(path) or holds_table(path, settings)):
            # Running text may have a stray bar, slash or underscore.
            lines = cells.table["text"]
            if not has_regions(lines).sum() > len(lines) / 2:
                settings = settings.model_copy(update={"separator": " "})
        as_it_is = not (settings.columns or settings.rows or settings.split_sentences)
        if as_it_is and {*KEY, "word"} <= set(map(plain, cells.table.columns)):
            return as_words(cells.typed(STANDARD_SPELLING), whole=False).reset_index(drop=True)
        # The one file's name is no pattern, whatever marks it has.
        settings = settings.model_copy(update={"file": "words"})
        return as_stimuli({str(path): cells}, settings).in_sentences().reset_index(drop=True)
