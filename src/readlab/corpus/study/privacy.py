"""Keeping what identifies a person out of the results, and out of messages."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.errors import ReadlabError
from readlab.io.columns import column_named, plain

log = logging.getLogger(__name__)
# A code such as 12, p3 or sub-07 says nothing of the person.
NEUTRAL_CODE = re.compile(r"((r|s|p|pp|id|sub|subj|subject|participant)[-_ ]?)?\d{1,4}", re.I)
_OF_THE_DESIGN = ("label", "group", "list")
_NO_VALUE = ("", "NA", "NULL", "null", "None", "undefined")


def neutral_id(facts: Iterable[str]) -> str:
    """A name that depends only on these facts, and so not on who else took part."""
    return "r" + hashlib.sha256("\n".join(facts).encode()).hexdigest()[:8]


def personal_columns(
    table: pd.DataFrame, session: pd.Series, own: Iterable[str], settings: ReadingsSettings
) -> list[str]:
    """The columns that may describe the person, since they never change within a session.

    Scripts copy ids and the answers to forms into such columns, under any name. The format's `own`
    columns, the standard ones and those under `keep` are not among them.
    """
    wanted = [column_named(table.columns, name) for name in settings.keep]
    safe = set(map(plain, [*settings.NAMES, *_OF_THE_DESIGN, *own, *wanted, *settings.predictors]))
    others = table[[name for name in table.columns if plain(name) not in safe]]
    counts = others.mask(others.isin(_NO_VALUE)).groupby(session.to_numpy()).nunique().max()
    return [name for name in others.columns if counts[name] <= 1 or name.endswith(".text")]


def is_mentioned(column: str, texts: Iterable[str]) -> bool:
    """Whether any of these conditions or expressions may read the column."""
    name = re.escape(plain(column)).replace("_", r"[_\s]+")
    return any(re.search(rf"(?<![\w.]){name}(?![\w.])", text.casefold()) for text in texts)


@contextmanager
def hiding(columns: list[pd.Series]) -> Iterator[None]:
    """Replace an error that quotes a value of these columns, as a list of choices would."""
    try:
        yield
    except ReadlabError as error:
        for column in columns:
            values = (re.escape(value) for value in column.dropna().unique() if value)
            if any(re.search(rf"(?<!\w){value}(?!\w)", str(error)) for value in values):
                raise ReadlabError(
                    f"a condition or an expression does not fit the values of {column.name}. They "
                    "may be personal, so they are shown only with `keep: YOUR_COLUMN`."
                ) from None
        raise
