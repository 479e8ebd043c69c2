"""Finding a table among the sheets, titles, empty rows and row names around it."""

from collections import Counter
from typing import TypeVar

import pandas as pd

from readlab.corpus.words import refuse_rows
from readlab.errors import ReadlabError, unknown

SAMPLE_ROWS = 100
Table = TypeVar("Table")


def find_header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The header's line number and names. A title above it fills fewer cells than it does."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise ReadlabError("it is empty.")
    needed = max(max(filled) - 1, min(max(filled), 2))
    line = next((line for line, count in enumerate(filled) if count >= needed), 0)
    names = [name.strip() for name in rows[line]]
    below = [row for row in rows[line + 1 :] if any(row)]
    if below and all(len(row) == len(names) + 1 for row in below):
        # Either lines end in a delimiter, or R wrote row names and no name above them.
        names = ["", *names] if any(row[-1] for row in below) else [*names, ""]
    return line + 1, names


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
            f"it has the {kind}s {', '.join(tables)}. Choose one with `sheet` or `--sheet`."
        )
    if name is not None and name not in tables:
        raise unknown(kind, name, tables)
    return tables[name or next(iter(tables))]
