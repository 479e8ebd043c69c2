"""PsychoPy's and Pavlovia's CSV files, with a row for each pass through a loop."""

import logging

import pandas as pd

from readlab.corpus.settings import EYE_TIMES, MILLISECONDS, ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.study.formats import region_columns
from readlab.corpus.study.formats.screens import ScreenLog, is_mapped, is_score
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import with_numbers
from readlab.io.labels import labels
from readlab.io.places import refuse_rows

log = logging.getLogger(__name__)
# A keyboard's times are in seconds. A median above this shows that someone has converted them.
_MOST_SECONDS = 60


class PsychoPy(ScreenLog):
    names = ScreenLog.names | {"word": ("word", "words", "current_word", "segment", "chunk")}
    machinery = (
        r"date|expName|expStart|psychopyVersion|frameRate|OS|notes|thisRow\.t|this(Rep|Trial)?N"
        r"|.*\.(started|stopped|duration|keys|ran|order|thisIndex|this(Rep|Trial)?N)"
    )

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        names = sources.standard_names(table.columns, settings, self.names)
        is_own = table.columns.astype("str").str.fullmatch(r"frameRate|psychopyVersion|.*\.thisN")
        return bool(is_own.any()) and not {*EYE_TIMES, "fixation_duration"} & set(names)

    def usual_names(
        self, table: pd.DataFrame, settings: ReadingsSettings
    ) -> dict[str, tuple[str, ...]]:
        """The times are those of the keyboard that was pressed most often beside a word."""
        usual = super().usual_names(table, settings)
        names = sources.standard_names(table.columns, settings, usual)
        marks = [names[name][0] for name in ("word", "word_index") if name in names]
        rt = names.get("rt", [""])[0]
        is_wide = settings.regions or (not marks and region_columns.region_columns(table, settings))
        if not (rt or is_wide or "rt" in settings.columns):
            rt = _commonest(table.dropna(subset=marks), _ending(table, ".rt"), "rt")
        scored = [
            name
            for name in _ending(table, ".corr")
            if is_score(table[name]) and name.replace(".corr", ".rt") not in (rt, *settings.regions)
        ]
        if "accuracy" not in [*names, *settings.columns]:
            usual = usual | {"accuracy": (_commonest(table, scored, "accuracy"),)}
        return usual | {"rt": (rt,)}

    def words(
        self,
        table: pd.DataFrame,
        names: dict[str, list[str]],
        settings: ReadingsSettings,
        tally: Tally,
    ) -> pd.DataFrame:
        table = super().words(table, names, settings, tally)
        if "rt" not in table:
            return table
        # A keyboard that stores all keys writes a list, even of one.
        cells = table["rt"].astype("str")
        fault = "has the times of several keys in one cell. Save a row or a column for each word"
        refuse_rows(table, "readings", cells.str.match(r"\[.*,"), fault)
        times = sources.retyped(cells.str.strip("[]").replace("None", ""), settings.decimal)
        times = with_numbers(times.to_frame(), ["rt"])["rt"]
        is_keyboard = region_columns.FROM_COLUMNS in table or (
            is_mapped("rt", names, settings) and names["rt"][0].endswith(".rt")
        )
        if is_keyboard and settings.unit == "ms" and times.median() < _MOST_SECONDS:
            times = (times * MILLISECONDS["s"]).round(4)
        return table.assign(rt=labels(times).str.replace(".", settings.decimal or "."))


def _ending(table: pd.DataFrame, suffix: str) -> list[str]:
    return [name for name in table.columns if name.endswith(suffix)]


def _commonest(table: pd.DataFrame, columns: list[str], name: str) -> str:
    """The column with by far the most values. A practice loop's has few."""
    counts = table[columns].count().sort_values(ascending=False, kind="stable")
    if len(counts) > 1 and counts.iloc[1] > counts.iloc[0] / 2:
        raise ReadlabError(
            f"{name} may be {counts.index[0]} or {counts.index[1]}. Name one, as in `columns: "
            f"{{{name}: YOUR_COLUMN}}`"
            + (
                ", or a keyboard for each region, as in `regions: [R1.rt, R2.rt]`."
                if name == "rt"
                else "."
            )
        )
    if len(counts) > 1:
        log.info("%s was taken from %s.", name, counts.index[0])
    return str(counts.index[0]) if len(counts) else ""
