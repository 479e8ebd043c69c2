"""Readings with a row for each trial, and a column for each region's time."""

import re
from collections import defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from readlab.corpus.settings import EVENTS, EYE_TIMES, ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.study.formats.base import Format, Rows
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import column_named, plain
from readlab.io.labels import labels
from readlab.io.tables import naming
from readlab.io.tables.cells import Cells

# For `word` and each measure, the file's column for each region.
Columns = dict[str, dict[str, str]]
# This column marks readings whose positions and regions come from the names of columns.
FROM_COLUMNS = "<from columns>"
_MEASURES = {name.lower(): name for name in ("rt", *EYE_TIMES, *EVENTS)}
_NUMBERED = re.compile(r"(\D+)(\d{1,3})(\D*)")
_PLACES = {"r", "reg", "region", "roi", "seg", "segment", "w", "word", "pos"}
# Some of jsPsych's plugins write -1 in the columns that a short sentence does not need.
_NO_TIME = ["", ".", "NA", "NaN", "null", "None", "-1"]


class RegionColumns(Format):
    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        names = sources.standard_names(table.columns, settings, self.names)
        has_rows = {"word_index", "region", "fixation_duration", *EYE_TIMES} & set(names)
        is_long = has_rows or settings.columns.get("rt") or {"rt", "word"} <= set(names)
        return bool(settings.regions or (not is_long and region_columns(table, settings)))

    def rows(self, files: dict[str, Cells], settings: ReadingsSettings, tally: Tally) -> Rows:
        long, untimed = {}, 0
        for name, cells in files.items():
            with naming(name):
                if not (columns := region_columns(cells.table, settings)):
                    raise ReadlabError("it has no column for each region, as the first file has.")
                timed = is_timed(cells.table, columns)
                untimed += int((~timed).sum())
                long[name] = replace(cells, table=lengthened(cells.table[timed], columns))
        if untimed:
            total = sum(len(cells.table) for cells in files.values())
            tally.count("rows with no times", "rows", untimed, total - untimed)
        total = sum(len(cells.table) for cells in long.values())
        tally.count("a reading for each region", "readings", 0, total)
        return super().rows(long, settings, tally)


def region_columns(table: pd.DataFrame, settings: ReadingsSettings) -> Columns:
    """The columns under `regions`, or those named like RT1, R2, word3 or FPRT_4, if any."""
    series: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in map(str, table.columns):
        if match := _NUMBERED.fullmatch(name):
            series[match[1], match[3]][int(match[2])] = name
    found: Columns = {}
    for (start, end), columns in series.items():
        if len(columns) > 1 and (kind := _kind(start, end, table[list(columns.values())])):
            if kind in found and not settings.regions:
                first, other = next(iter(found[kind].values())), next(iter(columns.values()))
                raise ReadlabError(
                    f"both {first} and {other} may start the columns of the regions. List those "
                    "with the times, as in `regions: [R1, R2, R3]`."
                )
            found.setdefault(kind, {str(number): columns[number] for number in sorted(columns)})
    if settings.regions:
        times = _named(list(map(str, table.columns)), settings.regions)
        words = list(found.get("word", {}).values())
        found = {"rt": times}
        if len(words) == len(times):
            found["word"] = dict(zip(times, words, strict=True))
    return found if set(found) - {"word"} else {}


def _kind(start: str, end: str, cells: pd.DataFrame) -> str | None:
    """What numbered columns hold, by the rest of their names or else by their cells."""
    parts = re.findall(r"[^\W_]+", f"{start} {end}".lower())
    measures = [_MEASURES[part] for part in parts if part in _MEASURES]
    others = [part for part in parts if part not in _MEASURES]
    if len(measures) == 1 and (set(others) <= _PLACES or others[0].startswith("region")):
        return measures[0]
    if measures or len(others) != 1 or others[0] not in _PLACES - {"pos"}:
        return None
    values = pd.concat([labels(column) for _, column in cells.items()]).dropna()
    numbers = values[~values.isin(_NO_TIME)].str.fullmatch(r"[-\d.,' ]+")
    return "rt" if numbers.mean() > 0.5 else "word"


def _named(columns: list[str], regions: list[str]) -> dict[str, str]:
    """The column of each region. Those that fit a pattern are in the order of their numbers."""
    named = []
    for region in regions:
        fitting = [name for name in columns if "*" in region and fnmatchcase(name, region)]
        named += sorted(fitting, key=_numbers) or [column_named(columns, region)]
    return {name.removesuffix(".rt"): name for name in named}


def _numbers(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", name)))


def _filled(table: pd.DataFrame, column: str | None, kind: str) -> np.ndarray:
    if column is None:
        return np.zeros(len(table), bool)
    cells = labels(table[column], str.strip).fillna("")
    return ~cells.isin(["", "NA"] if kind == "word" else _NO_TIME).to_numpy()


def is_timed(table: pd.DataFrame, columns: Columns) -> np.ndarray:
    """Whether each row has a time in any region."""
    times = [name for kind in columns.keys() - {"word"} for name in columns[kind].values()]
    return np.any([_filled(table, name, "rt") for name in times], axis=0)


def lengthened(table: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """A row for each region that has a word or a time, with its `region` and `word_index`."""
    regions = list(dict.fromkeys(region for of_kind in columns.values() for region in of_kind))
    regions = sorted(regions, key=int) if all(map(str.isdecimal, regions)) else regions
    filled = {
        kind: np.column_stack([_filled(table, of_kind.get(region), kind) for region in regions])
        for kind, of_kind in columns.items()
    }
    shown = np.any(list(filled.values()), axis=0)
    row, place = np.nonzero(shown)
    # Only an empty word shows that a sentence lacks a region. An empty time may have been trimmed.
    position = shown.cumsum(axis=1)[row, place] if "word" in columns else place + 1
    added = {"word_index": labels(pd.Series(position)), "region": np.array(regions)[place]}
    for kind, of_kind in columns.items():
        cells = table.reindex(columns=[of_kind.get(region) for region in regions])
        values = pd.Series(cells.to_numpy(object)[row, place])
        added[kind] = values.where(filled[kind][row, place]).infer_objects()
    rest = table.drop(columns=[name for of_kind in columns.values() for name in of_kind.values()])
    taken = set(map(plain, added))
    rest = rest.rename(columns=lambda name: f"{name}_in_file" if plain(name) in taken else name)
    long = rest.iloc[row].assign(**{name: np.asarray(values) for name, values in added.items()})
    return long.assign(**{FROM_COLUMNS: "yes"})


def placed(readings: pd.DataFrame, words: pd.DataFrame | None) -> pd.DataFrame:
    """Readings from columns, with what finds their places among the stimuli's `words`.

    That is the region, where the stimuli have regions of the same names or numbers.
    """
    if FROM_COLUMNS not in readings:
        return readings
    readings = readings.drop(columns=FROM_COLUMNS)
    if words is None or "region" not in words or "region" not in readings:
        return readings
    own, theirs = labels(readings["region"]), labels(words["region"]).dropna().unique()
    by_number = {_numbers(region): region for region in theirs if _numbers(region)}
    by_number = by_number if len(by_number) == len(theirs) else {}
    same = {name: name if name in theirs else by_number.get(_numbers(name)) for name in set(own)}
    if "word" in readings or None in same.values():
        return readings.drop(columns="region")
    return readings.assign(region=own.map(same)).drop(columns="word_index")
