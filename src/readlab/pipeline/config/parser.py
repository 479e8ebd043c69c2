"""A parser: how it is trained, and what it reads."""

from readlab.settings import Settings


class ParserSettings(Settings):
    """`text` is the column of the words that it reads."""

    features: str
    labelled: bool
    from_text: bool
    text: str = "word"
