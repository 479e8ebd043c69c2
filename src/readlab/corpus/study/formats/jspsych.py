"""jsPsych's data, as CSV or JSON, with a row for each screen."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study.formats.base import Rows
from readlab.corpus.study.formats.platform import as_text
from readlab.corpus.study.formats.screens import ScreenLog, is_score, whole_sentences
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.files import read_text
from readlab.io.labels import spelled
from readlab.io.places import located, place
from readlab.io.tables.cells import Cells

_JSON_START = re.compile(r'[\s\[]*\{\s*"')
_BETWEEN = re.compile(r"[\s,]*")
_SENTENCES = ("text", "sentence", "spr_sentence", "stimulus")
# The plugin `spr` saves a list of records here, of which the first is the blank display.
_RECORDS = "results"
_OWN_COLUMNS = ("trial_type", "trial_index", "time_elapsed", "correct", "stimulus", "response")


class JsPsych(ScreenLog):
    names = ScreenLog.names | {
        "rt": ("spr_rts", "rt_word", "rt"),
        "word": ("spr_words", "word", "words"),
    }
    counter, screen = "trial_index", "stimulus"
    machinery = (
        "trial_type|trial_index|plugin_version|time_elapsed|internal_node_id|stimulus|response"
        "|key_press|results|mode|rt_in_file|rt_sentence|spr_rts_total|(spr_)?sentence"
    )

    def holds_file(self, path: Path) -> bool:
        return _is_json(path)

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        """A table of one's own may have a `trial_type` too, such as filler."""
        table = _as_written(table)
        if not {"trial_type", "trial_index"} <= set(table.columns):
            return False
        plugins = table["trial_type"].drop_duplicates().astype("str")
        return "time_elapsed" in table or bool(plugins.str.contains(r"^spr$|\w-\w+-\w").any())

    def read(self, path: Path, settings: ReadingsSettings) -> Cells:
        if not _is_json(path):
            return super().read(path, settings)
        table = pd.DataFrame(_records(path, settings.encoding), dtype=object)
        return Cells(as_text(located(table, f"{path}, trial")), ",")

    def rows(self, files: dict[str, Cells], settings: ReadingsSettings, tally: Tally) -> Rows:
        files = {
            name: replace(cells, table=_as_written(cells.table)) for name, cells in files.items()
        }
        return super().rows(files, settings, tally)

    def usual_names(
        self, table: pd.DataFrame, settings: ReadingsSettings
    ) -> dict[str, tuple[str, ...]]:
        names = super().usual_names(table, settings)
        if "accuracy" not in settings.columns and "correct" in table and is_score(table["correct"]):
            return names | {"accuracy": ("accuracy", "correct")}
        return names

    def from_rows(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """Most plugins for reading save a sentence's times as a list in one row."""
        cells = table.reindex(columns=["rt", _RECORDS]).astype("str").fillna("")
        has_lists = cells["rt"].str.match(r"\[.*,") | cells[_RECORDS].str.contains('"segment"')
        if not has_lists.any():
            return super().from_rows(table, settings, tally)
        table = whole_sentences(table, has_lists.to_numpy(), tally)
        trials = [
            _timed_words(row, place(table, number))
            for number, row in enumerate(
                table.filter(["rt", "word", _RECORDS, *_SENTENCES]).to_dict("records")
            )
        ]
        sizes = list(map(len, trials))
        added = pd.DataFrame(
            [pair for trial in trials for pair in trial], columns=["word", "rt"], dtype=object
        )
        added["word_index"] = [index for size in sizes for index in range(1, size + 1)]
        tally.count("a reading for each word", "readings", 0, len(added))
        long = table.iloc[np.repeat(np.arange(len(table)), sizes)]
        return long.assign(**{str(name): cells.array for name, cells in as_text(added).items()})


def _as_written(table: pd.DataFrame) -> pd.DataFrame:
    """The table with jsPsych's own spelling of its columns, which a database may have changed."""
    names = {name: plain(name) for name in table.columns if plain(name) in _OWN_COLUMNS}
    return table.rename(columns={old: new for old, new in names.items() if new not in table})


def _is_json(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(200).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return bool(_JSON_START.match(start.decode("latin-1")))


def _records(path: Path, encoding: str | None) -> list[dict[str, Any]]:
    """The trials in a file. A server may have put each session's list after the last."""
    text, decoder = read_text(path, encoding).strip(), json.JSONDecoder()
    records, at = [], 0
    while at < len(text):
        try:
            value, end = decoder.raw_decode(text, at)
        except (json.JSONDecodeError, RecursionError) as error:
            line = getattr(error, "lineno", 1)
            raise ReadlabError(
                f"{path}, line {line} is not whole JSON. Was it cut short?"
            ) from None
        records += _trials_in(value)
        at = _BETWEEN.match(text, end).end()  # type: ignore[union-attr]
    if not any("trial_type" in record for record in records):
        raise ReadlabError(f"{path} is JSON, but has none of jsPsych's trials. Save it as CSV.")
    return records


def _trials_in(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [trial for part in value for trial in _trials_in(part)]
    if not isinstance(value, dict):
        return []
    return _trials_in(value["trials"]) if isinstance(value.get("trials"), list) else [value]


def _listed(cell: Any, where: str) -> list[Any] | None:
    if not isinstance(cell, str) or not cell.startswith("["):
        return None
    try:
        return list(json.loads(cell))
    except (json.JSONDecodeError, RecursionError):
        raise ReadlabError(f"{where} has a list that is not whole. Was it cut short?") from None


def _timed_words(row: dict[Any, Any], where: str) -> list[tuple[Any, Any]]:
    """A trial's words with their times, without the blank display that may come first."""
    words: list[Any]
    if records := [r for r in _listed(row.get(_RECORDS), where) or [] if isinstance(r, dict)]:
        words, times = ([record.get(key) for record in records] for key in ("segment", "rt"))
    else:
        times = _listed(row["rt"], where) or []
        sentence = next((row[n] for n in ("word", *_SENTENCES) if isinstance(row.get(n), str)), "")
        if not sentence:
            return [(None, time) for time in times]
        words = _listed(sentence, where) or sentence.split()
        words = [None, *words] if len(times) == len(words) + 1 else words
    if len(words) != len(times):
        raise ReadlabError(
            f"{where} has {len(times)} times for {len(words)} words. If a column lists what was "
            "shown at each key press, write `columns: {word: YOUR_COLUMN}`."
        )
    pairs = zip(words, times, strict=True)
    return [(word, time) for word, time in pairs if word is not None and spelled(word).strip("_ ")]
