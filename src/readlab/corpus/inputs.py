"""Words from whatever a command is given: text, a word table or a treebank."""

import re
from pathlib import Path

import pandas as pd

from readlab.corpus.tables import SUFFIXES, read_table
from readlab.corpus.treebank import is_treebank, read_treebank, treebank_words
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.files import read_text


def read_words(path: str | Path) -> pd.DataFrame:
    """The word table of a treebank, a table, or text with a sentence a line."""
    path = Path(path)
    words: pd.DataFrame | str
    if is_treebank(path):
        words = treebank_words(read_treebank(path))
    elif path.suffix.lower() in SUFFIXES:
        words = read_table(path)
    else:
        words = read_text(path)
        # Spreadsheets give tab-separated tables the extension .txt.
        if re.search(
            r"word_index|word index\W*[\t,;|]|[\t,;|]\W*word index", words[:2000], re.IGNORECASE
        ):
            words = read_table(path)
    try:
        return as_words(words)
    except ReadlabError as error:
        raise ReadlabError(f"{path}: {error}") from error
