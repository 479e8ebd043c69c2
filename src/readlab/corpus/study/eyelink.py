"""The columns of EyeLink Data Viewer's interest-area and fixation reports."""

from collections.abc import Iterable

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import column_named, plain, with_numbers

# TRIAL_INDEX is the order of presentation, and says nothing of the item.
_TRIAL = {"reader": ("RECORDING_SESSION_LABEL", "DATA_FILE"), "trial": ("TRIAL_INDEX",)}
INTEREST_AREAS = _TRIAL | {
    "word_index": ("IA_ID",),
    "word": ("IA_LABEL",),
    "FFD": ("IA_FIRST_FIXATION_DURATION",),
    "FPRT": ("IA_FIRST_RUN_DWELL_TIME",),
    "RBRT": ("IA_SELECTIVE_REGRESSION_PATH_DURATION",),
    "RPD": ("IA_REGRESSION_PATH_DURATION",),
    "TFT": ("IA_DWELL_TIME",),
    "skipped": ("IA_SKIP",),
    "regression_out": ("IA_REGRESSION_OUT",),
    "regression_in": ("IA_REGRESSION_IN",),
    "fixation_count": ("IA_FIXATION_COUNT",),
}
FIXATIONS = _TRIAL | {
    "word_index": ("CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_INTEREST_AREA_INDEX"),
    "word": ("CURRENT_FIX_INTEREST_AREA_LABEL",),
    "fixation_duration": ("CURRENT_FIX_DURATION",),
    "fixation_index": ("CURRENT_FIX_INDEX",),
}
_PROGRESSIVE = "IA_FIRST_FIX_PROGRESSIVE"
FIRST_PASS = ("FFD", "SFD", "FPRT", "RBRT", "RPD", "regression_out")


def report_names(columns: Iterable[str]) -> dict[str, tuple[str, ...]] | None:
    """The report's names for readlab's columns, or None if this is no report."""
    names = set(map(plain, columns))
    if "current_fix_duration" in names:
        return FIXATIONS
    return INTEREST_AREAS if names & {"ia_id", "ia_label"} else None


def with_skips(table: pd.DataFrame, settings: ReadingsSettings, tally: Tally) -> pd.DataFrame:
    """An interest-area report with `skipped`.

    Data Viewer gives a word's first fixation and first run even if later words were read before.
    """
    table = tally.drop(table, table["word_index"].isna(), "rows with no interest area")
    if plain(_PROGRESSIVE) in map(plain, table.columns):
        name = column_named(table.columns, _PROGRESSIVE)
        progressive = with_numbers(table, [name])[name]
        if "skipped" not in table:
            return table.assign(skipped=progressive.ne(1).astype(int))
        return table.assign(skipped=table["skipped"].mask(progressive.eq(0), 1))
    unsure = [name for name in FIRST_PASS if name in table and name not in settings.columns]
    if unsure and "skipped" not in table:
        raise ReadlabError(
            f"Export the report again with IA_SKIP or {_PROGRESSIVE}. Without them, {unsure[0]} "
            "would count for words that were first skipped."
        )
    return table
