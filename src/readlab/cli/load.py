"""The command that loads a study, with an option for each key of docs/readings.md."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import readlab
from readlab.cli.options import Output, as_options, column_mapping, reads_words
from readlab.cli.outputs import check_table_output
from readlab.errors import ReadlabError

Stimuli = Annotated[
    list[Path] | None, Option(help="The sentences or words. May be repeated.", metavar="FILE")
]
StimuliColumns = Annotated[
    list[str] | None,
    Option("--stimuli-column", help="As --column, for the stimuli alone.", metavar="NAME=YOURS"),
]
Rows = Annotated[
    list[str] | None, Option(help="Keep only such rows. May be repeated.", metavar="CONDITION")
]
StimuliRows = Annotated[
    list[str] | None, Option(help="As --rows, for the stimuli.", metavar="CONDITION")
]
Regions = Annotated[
    str | None, Option(help="The readings' column for each region.", metavar="A,B,...")
]
StimuliRegions = Annotated[
    str | None, Option(help="The stimuli's column for each region.", metavar="A,B,...")
]
Factors = Annotated[
    str | None, Option(help="Names for the parts of a label such as amb_long.", metavar="A,B,...")
]
Critical = Annotated[
    str | None,
    Option(help="The critical word: a position, a column, or amb=5,unamb=7.", metavar="WHERE"),
]
Keep = Annotated[
    str | None, Option(help="Keep these columns that describe the reader.", metavar="A,B,...")
]
FirstWord = Annotated[int | None, Option(help="The position of a sentence's first word: 0 or 1.")]
Unit = Annotated[str | None, Option(help="The unit of the times: ms, s or us.")]
Predictors = Annotated[
    str | None, Option(help="Columns of the readings that describe the word.", metavar="A,B,...")
]
MergeBelow = Annotated[
    float | None, Option(help="Merge shorter fixations with one on the same word.", metavar="MS")
]
DropBelow = Annotated[float | None, Option(help="Leave out shorter fixations.", metavar="MS")]
OtherSentences = Annotated[
    bool, Option("--exclude-other-sentences", help="Leave out trials that the stimuli lack.")
]
OtherWords = Annotated[
    bool, Option("--exclude-other-words", help="Leave out trials in which a word differs.")
]
Readers = Annotated[
    list[str] | None, Option(help="Leave out such readers. May be repeated.", metavar="CONDITION")
]
Trials = Annotated[
    list[str] | None, Option(help="Leave out such trials. May be repeated.", metavar="CONDITION")
]
Edges = Annotated[
    bool, Option("--exclude-edges", help="Leave out each sentence's first and last word.")
]
Punctuation = Annotated[
    bool, Option("--exclude-punctuation", help="Leave out words beside punctuation.")
]
Times = Annotated[
    list[str] | None, Option(help="Keep times within these bounds.", metavar="[MEASURE=]LOW,HIGH")
]
Outliers = Annotated[
    float | None, Option(help="Leave out times this far from the reader's mean.", metavar="SD")
]
Counts = Annotated[
    Path | None, Option(help="Write the table of exclusions here too.", metavar="FILE")
]


@reads_words
def load(
    readings: Annotated[
        list[Path], Argument(metavar="READINGS...", help="Files of readings, or a pattern.")
    ],
    output: Output,
    stimuli: Stimuli = None,
    rows: Rows = None,
    first_word: FirstWord = None,
    unit: Unit = None,
    predictors: Predictors = None,
    merge_fixations_below: MergeBelow = None,
    drop_fixations_below: DropBelow = None,
    exclude_other_sentences: OtherSentences = False,
    exclude_other_words: OtherWords = False,
    exclude_readers: Readers = None,
    exclude_trials: Trials = None,
    exclude_edges: Edges = False,
    exclude_punctuation: Punctuation = False,
    exclude_times: Times = None,
    exclude_outliers: Outliers = None,
    counts: Counts = None,
    factors: Factors = None,
    critical: Critical = None,
    keep: Keep = None,
    regions: Regions = None,
    stimuli_regions: StimuliRegions = None,
    stimuli_column: StimuliColumns = None,
    stimuli_rows: StimuliRows = None,
    stimuli_sheet: Annotated[str | None, Option(help="As --sheet, for the stimuli.")] = None,
    stimuli_delimiter: Annotated[str | None, Option(help="As --delimiter, for them.")] = None,
    stimuli_decimal: Annotated[str | None, Option(help="As --decimal, for them.")] = None,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Check a study's readings, and write them joined with their words: a table for `fit`.

    --column holds for whichever file has the column. It may also derive one, as in
    'skipped=FPFix == 0', or ignore one, as in word=. What was left out is counted on standard
    error.

    \b
    Example:
      readlab load results/*.csv --stimuli items.xlsx --column rt=RT --exclude-edges -o all.csv
    """
    from readlab.corpus.loading import StimuliError
    from readlab.corpus.study.sources import find_files

    inputs = find_files(Path(), list(map(str, [*readings, *(stimuli or [])])))
    check_table_output(output, *inputs)
    if counts:
        check_table_output(counts, output, *inputs)
    columns = file_keys.pop("columns", None)
    of_stimuli = {
        "file": stimuli,
        "columns": column_mapping(stimuli_column or []),
        "rows": stimuli_rows,
        "regions": stimuli_regions and stimuli_regions.split(","),
        "separator": file_keys.pop("separator", None),
        "sheet": stimuli_sheet,
        "delimiter": stimuli_delimiter,
        "decimal": stimuli_decimal,
    }
    if not stimuli and any(of_stimuli.values()):
        raise ReadlabError("Name the file that the stimuli's options are for: `stimuli: FILE`.")
    of_readings = file_keys | {
        "file": readings,
        "rows": rows,
        "regions": regions and regions.split(","),
        "factors": factors and factors.split(","),
        "critical": critical and _position(critical),
        "keep": keep and keep.split(","),
        "first_word": first_word,
        "unit": unit,
        "predictors": predictors and predictors.split(","),
        "merge_fixations_below": merge_fixations_below,
        "drop_fixations_below": drop_fixations_below,
    }
    exclude = {
        "other_sentences": exclude_other_sentences,
        "other_words": exclude_other_words,
        "readers": exclude_readers,
        "trials": exclude_trials,
        "edges": exclude_edges,
        "punctuation": exclude_punctuation,
        "times": dict(map(_bounds, exclude_times or [])),
        "outliers": exclude_outliers,
    }
    of_stimuli["encoding"] = file_keys.get("encoding")
    try:
        corpus, table = readlab.load_study(
            of_readings, of_stimuli if stimuli else None, columns=columns, exclude=exclude
        )
    except StimuliError as error:
        raise ReadlabError(as_options(str(error), "stimuli-")) from error
    readlab.write_table(corpus.joined(), output)
    if counts:
        readlab.write_table(table, counts)
    print(table.to_string(index=False), file=sys.stderr)


def _bounds(option: str) -> tuple[str, list[str | None]]:
    """An entry of `exclude: times`, from 80,2000 or FPRT=80,2000 or N400=,3."""
    measure, _, bounds = option.rpartition("=")
    return measure or "all", [bound.strip() or None for bound in bounds.split(",")]


def _position(option: str) -> int | str | dict[str, str]:
    """The key `critical`, from 5 or a column's name or amb=5,unamb=7."""
    if "=" in option:
        pairs = (pair.rpartition("=") for pair in option.split(","))
        return {name.strip(): position for name, _, position in pairs}
    return int(option) if option.isdecimal() else option
