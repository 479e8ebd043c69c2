"""EyeLink Data Viewer's interest-area and fixation reports."""

import pandas as pd

from readlab.corpus.settings import FIRST_PASS, ReadingsSettings
from readlab.corpus.study.formats.base import Format
from readlab.corpus.study.sources import require
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import column_named, plain, with_numbers

# TRIAL_INDEX is the order of presentation, and says nothing of the item.
_TRIAL = {"reader": ("RECORDING_SESSION_LABEL", "DATA_FILE"), "trial": ("TRIAL_INDEX",)}
_PROGRESSIVE = "IA_FIRST_FIX_PROGRESSIVE"


class _Report(Format):
    def items_identify(self, readings: pd.DataFrame) -> bool:
        """In a report, practice trials and fillers often share their numbers with the items."""
        return False


class FixationReport(_Report):
    names = _TRIAL | {
        "word_index": ("CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_INTEREST_AREA_INDEX"),
        "word": ("CURRENT_FIX_INTEREST_AREA_LABEL",),
        "fixation_duration": ("CURRENT_FIX_DURATION",),
        "fixation_index": ("CURRENT_FIX_INDEX",),
    }

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        return "current_fix_duration" in map(plain, table.columns)


class InterestAreaReport(_Report):
    names = _TRIAL | {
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

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        return bool({"ia_id", "ia_label"} & set(map(plain, table.columns)))

    def readings(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """The report with `skipped`, which it needs because Data Viewer gives a word's first
        fixation and first run even if later words were read before."""
        require(table, "word_index", "the interest areas' numbers, IA_ID")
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
                f"Export the report again with IA_SKIP or {_PROGRESSIVE}. Without them, "
                f"{unsure[0]} would count for words that were first skipped."
            )
        return table
