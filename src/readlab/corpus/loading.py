"""Loading a corpus: from a configuration, or in Python from files and DataFrames."""

from pathlib import Path
from typing import Any, Literal

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.exclusions import after_exclusions
from readlab.corpus.named import read_corpus
from readlab.corpus.settings import (
    CorpusSettings,
    ExcludeSettings,
    ReadingsSettings,
    StimuliSettings,
)
from readlab.corpus.study import Study
from readlab.corpus.study.sources import AnySettings
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError

Source = str | Path | list[str] | list[Path] | pd.DataFrame | dict[str, Any]


class StimuliError(ReadlabError):
    """A fault in the stimuli, so that any key that it advises is one of theirs."""


def load_corpus(
    settings: CorpusSettings, language: str | None = None
) -> tuple[Corpus, pd.DataFrame]:
    """The checked corpus after exclusions, and a table that counts all that was left out.

    `language` guides the splitting of passages, where the files' own settings name none.
    """
    tally, folder = Tally(), Path(settings.folder)
    if settings.format == "files":
        defaults = {"encoding": settings.encoding, "language": language}
        study = Study(folder, settings.exclude, tally)
        if settings.stimuli:
            study.add_stimuli(_with_defaults(settings.stimuli, {"encoding": settings.encoding}))
        if settings.readings:
            corpus = study.corpus(_with_defaults(settings.readings, defaults))
        else:
            corpus = study.stimuli_alone(language)
    else:
        corpus = read_corpus(settings.format, folder, tally, settings.encoding)
    return after_exclusions(corpus, settings.exclude, tally), tally.table()


def _with_defaults(settings: AnySettings, defaults: dict[str, str | None]) -> AnySettings:
    return settings.model_copy(update={k: getattr(settings, k) or v for k, v in defaults.items()})


def load_study(
    readings: Source,
    stimuli: Source | None = None,
    *,
    columns: dict[str, Any] | None = None,
    exclude: dict[str, Any] | None = None,
) -> tuple[Corpus, pd.DataFrame]:
    """A study's checked corpus after exclusions, and a table that counts all that was left out.

    `readings` and `stimuli` are each a path, a list of paths, a DataFrame, or a dictionary with one
    of those as its `file` and the other keys of docs/readings.md. `columns` holds for whichever of
    them has the columns. `corpus.joined()` is the table for a model: a row for each reader and
    word, with times in ms. The counts are as in `exclude`.
    """
    tally, exclusions = Tally(), ExcludeSettings.checked(exclude or {})
    shared = ReadingsSettings.checked({"file": "any", "columns": columns}).columns
    study = Study(Path(), exclusions, tally, shared)
    if stimuli is not None:
        keys, table = _keys(stimuli, "stimuli")
        try:
            study.add_stimuli(StimuliSettings.checked(keys), table)
        except ReadlabError as error:
            raise StimuliError(str(error)) from error
    keys, table = _keys(readings, "readings")
    corpus = study.corpus(ReadingsSettings.checked(keys), table)
    return after_exclusions(corpus, exclusions, tally), tally.table()


def reading_measures(
    fixations: pd.DataFrame, words: pd.DataFrame, *, first_word: Literal[0, 1] | None = None
) -> pd.DataFrame:
    """FFD, FPRT, RPD, TFT, skips and regressions for every word of each trial, in ms.

    `fixations` are in the order in which they were made, with `reader`, `sentence_id`,
    `word_index` (missing off the text) and `fixation_duration`, and `trial` for rereadings.
    `first_word` is the first word's position in them, where the sentences' lengths do not show it.
    """
    columns = {"fixation_duration": "fixation_duration"}
    source = {"file": fixations, "columns": columns, "first_word": first_word}
    return load_study(source, words)[0].readings


def _keys(source: Source, name: str) -> tuple[dict[str, Any], pd.DataFrame | None]:
    keys = source if isinstance(source, dict) else {"file": source}
    file = keys.get("file")
    if isinstance(file, pd.DataFrame):
        for column in file.columns[file.columns.duplicated()]:
            raise ReadlabError(f"Two columns of the {name} are named {column!r}.")
        return keys | {"file": f"the {name}"}, file.reset_index(drop=not all(file.index.names))
    if isinstance(file, list):
        return keys | {"file": list(map(str, file))}, None
    return keys | ({"file": str(file)} if isinstance(file, Path) else {}), None
