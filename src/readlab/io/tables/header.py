"""Finding a table among the sheets, titles, empty rows and row names around it."""

from collections import Counter
from statistics import median_high
from typing import TypeVar

import pandas as pd

from readlab.errors import ReadlabError, unknown
from readlab.io.places import refuse_rows

SAMPLE_ROWS = 100
Table = TypeVar("Table")


def find_header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The header's line number and names. A title above it fills fewer cells than it does."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise ReadlabError("it is empty.")
    # A row of data can be wider than the header, by a note or a stray comma.
    could_be = (n for n, row in zip(filled, rows, strict=True) if not _has_number(row))
    width = max([median_high(filter(None, filled)), *could_be])
    needed = max(width - 1, min(width, 2))
    line = next((line for line, count in enumerate(filled) if count >= needed), 0)
    names = [name.strip() for name in rows[line]]
    below = [row for row in rows[line + 1 :] if any(row)]
    if below and all(len(row) == len(names) + 1 for row in below):
        if not any(row[-1] for row in below):  # Lines end in a delimiter.
            names = [*names, ""]
        elif _has_row_names(rows[line], below):
            names = ["", *names]
        elif not _has_number(below[0]):  # This was a title with a comma.
            return rows.index(below[0], line + 1) + 1, [name.strip() for name in below[0]]
    return line + 1, names


def _has_number(row: list[str]) -> bool:
    return any(cell.strip().isdigit() for cell in row)


def _has_row_names(header: list[str], below: list[list[str]]) -> bool:
    """R writes distinct row names, with no name above them. A comma in prose has a space."""
    spaced = [any(cell.startswith(" ") for cell in row) for row in (header, *below)]
    return len({row[0] for row in below}) == len(below) and not (spaced[0] or all(spaced[1:]))


def named(cells: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The `located` cells under their names, without empty rows and R's row names."""
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise ReadlabError(f"two columns are named {repeated[0]!r}.")
    for position, name in enumerate(names):
        if position and not name:
            fault = f"has a value in column {position + 1}, which has no name in the header"
            refuse_rows(cells, "table", cells.iloc[:, position].ne(""), fault)
    table = cells.set_axis(names, axis="columns").drop(columns="", errors="ignore")
    filled = table.ne("").any(axis="columns").to_numpy()
    return table if filled.all() else table[filled]


def chosen_table(tables: dict[str, Table], name: str | None, kind: str) -> Table:
    """The named one of a file's tables, or its only one."""
    if not tables:
        raise ReadlabError(f"it has no {kind} with data.")
    if name is None and len(tables) > 1:
        raise ReadlabError(
            f"it has the {kind}s {', '.join(tables)}. Choose one, as in `sheet: NAME`."
        )
    if name is not None and name not in tables:
        raise unknown(kind, name, tables)
    return tables[name or next(iter(tables))]
