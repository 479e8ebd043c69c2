"""Comparing what a run stored with what was computed again, value by value."""

import io
import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.io.tables import read_own_csv
from readlab.pipeline.tracking.runs import Run
from readlab.pipeline.tracking.store import ALL_FIGURES

# Another release may round differently, or stop its optimiser a step earlier.
_RELATIVE, _ABSOLUTE = 1e-4, 1e-9


def disagreements(artifacts: Path, made: Run) -> Iterator[str]:
    """Each stored number that `made` lacks, or has another value for. It may have more."""
    for name, stored in json.loads((artifacts / ALL_FIGURES).read_bytes()).items():
        now = made.figures.get(name, math.nan)
        if not math.isclose(stored, now, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE):
            yield f"{name} was {stored:g}, and is {'gone' if math.isnan(now) else f'{now:g}'}"
    for name, path in stored_tables(artifacts).items():
        if name in made.tables:
            table = read_own_csv(path)
            if lost := _rows_not_found(table, read_own_csv(io.StringIO(made.tables[name]))):
                yield f"{name}: {lost} of its {len(table)} rows have other numbers"


def stored_tables(artifacts: Path) -> dict[str, Path]:
    """A run's tables of results. Those of exclusions only explain the fits' numbers of rows."""
    paths = {path.relative_to(artifacts).as_posix(): path for path in artifacts.rglob("*.csv")}
    return {n: path for n, path in paths.items() if not n.startswith(("recipe/", "exclusions/"))}


def _rows_not_found(stored: pd.DataFrame, now: pd.DataFrame) -> int:
    """A later release may add rows and columns and reword the text, so only numbers are matched."""
    columns = [c for c in stored.select_dtypes("number") if c in now.select_dtypes("number")]
    if not columns:
        return max(len(stored) - len(now), 0)
    theirs, ours = (table[columns].to_numpy(float, na_value=np.nan) for table in (stored, now))

    def agree(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.isclose(one, other, _RELATIVE, _ABSOLUTE, equal_nan=True).all(axis=-1)

    # Most rows are where they were, and only the others need a search.
    moved = theirs[~agree(theirs, ours)] if len(theirs) == len(ours) else theirs
    return sum(not agree(row, ours).any() for row in moved)
