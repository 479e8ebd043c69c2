"""A study's readings as one table with readlab's names, whatever program wrote them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study import eyelink, linger, sources
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.places import located, refuse_rows
from readlab.io.tables import naming, read_cells
from readlab.io.tables.cells import Cells

_USUAL: dict[str, tuple[str, ...]] = {"reader": ("reader", "participant", "subject", "subj")}


@dataclass(frozen=True)
class Rows:
    """A `located` table of readings or fixations, and what its format says about it."""

    table: pd.DataFrame
    first_word: int | None
    from_data_viewer: bool = False


def read_rows(source: list[Path] | pd.DataFrame, settings: ReadingsSettings, tally: Tally) -> Rows:
    """The rows of all files. Without a column for the reader, each of several files is one."""
    if isinstance(source, pd.DataFrame):
        files = {"": Cells(located(source, f"{settings.file}, row"), None)}
    elif any(map(linger.holds_results, source)):
        cells = linger.read_results(source, settings.encoding, tally)
        return Rows(sources.as_one_table([_renamed(cells, settings, _USUAL)], settings), 0)
    else:
        files = {str(p): read_cells(p, settings.encoding, settings.sheet) for p in source}
    report = eyelink.report_names(next(iter(files.values())).table.columns)
    parts: list[Cells] = []
    for name, cells in files.items():
        with naming(name or settings.file):
            parts.append(_renamed(cells, settings, report or _USUAL))
            if "reader" not in parts[-1].table and set(settings.file) & set("*?["):
                reader = _reader(Path(name), files)
                parts[-1] = Cells(parts[-1].table.assign(reader=reader), cells.delimiter)
            if odd := parts[-1].table.columns.symmetric_difference(parts[0].table.columns).tolist():
                raise ReadlabError(
                    f"only one of it and {next(iter(files))} has a column {odd[0]!r}."
                )
    table = sources.as_one_table(parts, settings)
    if "word" in table and table["word"].fillna("").eq("").all():
        table = table.drop(columns="word")
    tally.count("read", "rows", 0, len(table))
    sources.require(table, "reader", "the readers' names or numbers")
    refuse_rows(table, "readings", table["reader"].isna(), "has no reader")
    if report is eyelink.INTEREST_AREAS:
        sources.require(table, "word_index", "the interest areas' numbers, IA_ID")
        table = eyelink.with_skips(table, settings, tally)
    return Rows(table, settings.first_word, report is not None)


def _renamed(cells: Cells, settings: ReadingsSettings, usual: dict[str, tuple[str, ...]]) -> Cells:
    names = sources.standard_names(cells.table.columns, settings, usual)
    return sources.renamed(cells, names, settings)


def _reader(path: Path, files: Iterable[str]) -> str:
    """The file's path without its extension, and without the folders that all files share."""
    shared = os.path.commonpath([Path(file).parent for file in files])
    return path.relative_to(shared).with_suffix("").as_posix()
