"""Words from whatever a command is given: text, a table of words or sentences, or a treebank."""

from pathlib import Path
from typing import Any

import pandas as pd

from readlab.corpus.settings import StimuliSettings
from readlab.corpus.study import linger
from readlab.corpus.study.stimuli import as_stimuli, has_regions, holds_table, read_stimuli
from readlab.corpus.treebank import is_treebank, read_treebank, treebank_words
from readlab.corpus.words import KEY, as_words
from readlab.io.columns import plain
from readlab.io.tables import naming


def read_words(path: str | Path, **keys: Any) -> pd.DataFrame:
    """The word table of a treebank, a table, Linger's items, or text with a sentence a line.

    It has a row for each word, with `sentence_id`, `word_index`, `word` and a table's other
    columns. `encoding` and `sheet` are as in `read_table`.
    """
    path = Path(path)
    settings = StimuliSettings.checked({"file": str(path), **keys})
    encoding = settings.encoding
    with naming(path):
        if is_treebank(path):
            return as_words(treebank_words(read_treebank(path, encoding)))
        cells = read_stimuli(path, settings)
        if not (holds_table(path, encoding) or linger.holds_items(path)):
            # Running text may have a stray bar, and very long lines.
            lines = cells.table["text"]
            if not has_regions(lines).sum() > len(lines) / 2:
                return as_words(lines.tolist())
        if {*KEY, "word"} <= set(map(plain, cells.table.columns)):
            return as_words(cells.typed(), whole=False).reset_index(drop=True)
        return as_stimuli(cells, settings)[0].reset_index(drop=True)
