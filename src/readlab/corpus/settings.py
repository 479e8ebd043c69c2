"""Where a corpus's files are, what their columns are called, and what to exclude.

docs/readings.md explains each key.
"""

import re
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from readlab.errors import ReadlabError, unknown
from readlab.settings import Settings

DESIGN = ("experiment", "item", "condition")
EYE_TIMES = ("FFD", "SFD", "FPRT", "RBRT", "RPD", "RRT", "TFT", "TRT")
EVENTS = ("skipped", "regression_out", "regression_in")
FIRST_PASS = ("FFD", "SFD", "FPRT", "RBRT", "RPD", "regression_out")
MILLISECONDS = {"ms": 1, "s": 1000, "us": 0.001}
_OF_WORDS = (
    "sentence_id",
    *DESIGN,
    "text_id",
    "word_index",
    "word",
    "region",
    "text",
    "space_after",
)
_OPERATOR = re.compile(r"[-+*/^=<>!&|%(]")

# YAML reads a sheet or a column that is called 2024 as a number.
Name = Annotated[str, BeforeValidator(lambda name: str(name) if type(name) is int else name)]
Several = Annotated[list[Name], BeforeValidator(lambda x: x if isinstance(x, list) else [x])]


def could_be_expression(theirs: list[str] | None) -> bool:
    """Whether a value under `columns` derives a column, unless the file has one of that name."""
    return theirs is not None and len(theirs) == 1 and bool(_OPERATOR.search(theirs[0]))


class _Block(Settings):
    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, values: Any) -> Any:
        """A key with all its lines commented out is null, and has its default."""
        if not isinstance(values, dict):
            return values
        return {k: v for k, v in values.items() if v is not None or k not in cls.model_fields}


class FileSettings(_Block):
    """One or more files, or just their names.

    `columns` gives the file's name for each of readlab's `NAMES`, or an expression that derives a
    column of any name. `factors` names the parts of a condition's label, or lists the conditions
    of each factor's levels. `critical` is the critical word's position: a number, a column, or a
    number for each condition or level.
    """

    NAMES: ClassVar[tuple[str, ...]]

    file: Annotated[str | list[str], Field(min_length=1)]
    columns: dict[str, Several | None] = Field(default_factory=dict)
    rows: Several = Field(default_factory=list)
    sheet: Name | None = None
    encoding: Name | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    split_sentences: bool | None = None
    language: str | None = None
    factors: dict[str, dict[Name, Several]] | Several = Field(default_factory=list)
    critical: PositiveInt | str | dict[Name, PositiveInt] | None = None
    regions: Several = Field(default_factory=list)

    @property
    def files(self) -> list[str]:
        return [self.file] if isinstance(self.file, str) else self.file

    @property
    def name(self) -> str:
        return ", ".join(self.files)

    @property
    def names_several(self) -> bool:
        """Whether `file` is a pattern or a list, however many files it finds."""
        return len(self.files) > 1 or bool(set(self.files[0]) & set("*?["))

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, values: Any) -> Any:
        if isinstance(values, list):
            return {"file": list(map(str, values))}
        return {"file": str(values)} if isinstance(values, str | PurePath) else values

    @field_validator("columns")
    @classmethod
    def _known_names(cls, columns: dict[str, list[str] | None]) -> dict[str, list[str] | None]:
        for name, theirs in columns.items():
            if theirs is None:
                continue
            if name not in cls.NAMES and not could_be_expression(theirs):
                hint = unknown("standard column", name, cls.NAMES)
                raise ReadlabError(f"{hint} readlab's name goes on the left, and yours after it.")
            if not theirs or (len(theirs) > 1 and name not in ("sentence_id", "text_id", "reader")):
                raise ReadlabError(f"{name} takes the name of one column.")
        return columns


class StimuliSettings(FileSettings):
    """`separator` marks the regions of a sentence, or `regions` lists a column for each."""

    NAMES = _OF_WORDS

    separator: str | None = Field(default=None, min_length=1)


class ReadingsSettings(FileSettings):
    """`first_word` is the position that a sentence's first word has. `regions` lists a column of
    times for each region. `keep` lists the personal columns that are wanted in the results."""

    NAMES = (
        *("reader", "trial", *_OF_WORDS, "rt", *EYE_TIMES, *EVENTS, "accuracy"),
        *("fixation_duration", "fixation_index", "fixation_count"),
    )

    first_word: Literal[0, 1] | None = None
    unit: Literal["ms", "s", "us"] = "ms"
    keep: Several = Field(default_factory=list)
    predictors: Several = Field(default_factory=list)
    merge_fixations_below: PositiveFloat | None = None
    drop_fixations_below: PositiveFloat | None = None


class ExcludeSettings(_Block):
    """What to leave out, in this order. `times` holds the shortest and longest that are kept."""

    other_sentences: bool = False
    other_words: bool = False
    readers: Several = Field(default_factory=list)
    trials: Several = Field(default_factory=list)
    edges: bool = False
    punctuation: bool = False
    times: dict[str, list[float | None]] = Field(default_factory=dict)
    outliers: Annotated[PositiveFloat, Field(strict=True)] | None = None

    @field_validator("readers", "trials")
    @classmethod
    def _conditions(cls, conditions: list[str]) -> list[str]:
        from readlab.corpus.conditions import condition_columns

        condition_columns(conditions)
        return conditions

    @field_validator("times", mode="before")
    @classmethod
    def _for_all_measures(cls, times: Any) -> Any:
        return {"all": times} if isinstance(times, list | tuple) else times

    @field_validator("times")
    @classmethod
    def _ranges(cls, times: dict[str, list[float | None]]) -> dict[str, list[float | None]]:
        for bounds in times.values():
            given = [bound for bound in bounds if bound is not None]
            if len(bounds) != 2 or given != sorted(set(given)):
                raise ReadlabError("Give the shortest and the longest time, as in [80, 2000].")
        return times


class CorpusSettings(_Block):
    """A study's own files, or a corpus in a format that readlab knows by name.

    `encoding` holds for each file that names none of its own.
    """

    format: str = "files"
    folder: str
    encoding: Name | None = None
    stimuli: StimuliSettings | None = None
    readings: ReadingsSettings | None = None
    exclude: ExcludeSettings = ExcludeSettings()

    @model_validator(mode="after")
    def _files_fit_the_format(self) -> Self:
        files = [PurePath(f) for part in (self.stimuli, self.readings) if part for f in part.files]
        if self.format != "files":
            from readlab.corpus.named import NAMES

            if self.format not in NAMES:
                raise unknown("corpus format", self.format, ["files", *NAMES])
            if files:
                raise ReadlabError(f"The format {self.format} takes no `stimuli` or `readings`.")
        elif not files:
            raise ReadlabError("Name the study's files under `stimuli` and `readings`.")
        for file in files:
            if file.is_absolute() or ".." in file.parts:
                raise ReadlabError(
                    f"Put {file} in {self.folder}/, where DVC notices when it changes, and give "
                    "its name from there."
                )
        return self
