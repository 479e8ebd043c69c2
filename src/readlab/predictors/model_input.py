"""The words as a parser or a language model reads them."""

import pandas as pd

from readlab.corpus.texts import text_columns
from readlab.corpus.words import KEY, as_words
from readlab.io.columns import with_columns


def model_input(words: pd.DataFrame, text: str, lowercase: bool = False) -> pd.DataFrame:
    """The words' key and layout, with the column `text` as `word`."""
    shown = with_columns(words, [text])[text].astype("str")
    layout = words[[*KEY, *text_columns(words)]]
    return as_words(layout.assign(word=shown.str.lower() if lowercase else shown))
