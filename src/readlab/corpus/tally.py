"""The count of all that is left out of a corpus."""

from typing import Any

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.io.labels import groups


class Tally:
    """What was read, and what each step took from it."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, str, int, int]] = []

    def count(self, step: str, unit: str, excluded: int, remaining: int) -> None:
        self._rows.append((step, unit, int(excluded), int(remaining)))

    def drop(self, table: pd.DataFrame, bad: Any, step: str, unit: str = "rows") -> pd.DataFrame:
        """`table` without the `bad` rows. A step that finds none is not listed."""
        if not bad.any():
            return table
        if bad.all():
            raise ReadlabError(f"No {unit} are left without the {step}.")
        self.count(step, unit, bad.sum(), (~bad).sum())
        return table[~np.asarray(bad)]

    def drop_trials(
        self, table: pd.DataFrame, bad: Any, step: str, trial: list[str]
    ) -> pd.DataFrame:
        """`drop`, which also counts the trials. The columns in `trial` tell them apart."""
        if bad.any():
            of_row, bad = groups(table, trial), np.asarray(bad)
            self.count(step, "trials", len(np.unique(of_row[bad])), len(np.unique(of_row[~bad])))
        return self.drop(table, bad, step)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self._rows, columns=["step", "unit", "excluded", "remaining"])
