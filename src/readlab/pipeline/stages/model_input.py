"""A prepared corpus's words, as a model reads them."""

import pandas as pd

from readlab.corpus.texts import text_columns
from readlab.corpus.words import KEY
from readlab.io.columns import with_columns
from readlab.pipeline.project import corpus_file


def shown_words(corpus: str, text: str, lowercase: bool = False) -> pd.DataFrame:
    """The key, any `text_id`, and the column `text` as `word`."""
    words = with_columns(pd.read_parquet(corpus_file(corpus, "words")), [text])
    shown = words[text].str.lower() if lowercase else words[text]
    return words[[*KEY, *text_columns(words)]].assign(word=shown)
