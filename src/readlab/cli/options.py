"""Arguments and options that several commands share."""

import logging
import re
import shlex
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from readlab.errors import ReadlabError

Input = Annotated[
    Path, Argument(metavar="INPUT", help="Text with a sentence a line, a word table or a treebank.")
]
Output = Annotated[
    Path, Option("-o", "--output", "--out", help="A .csv, .tsv, .xlsx or .parquet file.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Encoding = Annotated[str | None, Option(help="The file's code page, such as cp1251.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, or an .RData file's data frame.")]


def _text_option(help: str, *names: str, metavar: str | None = None) -> Any:
    return Annotated[str | None, Option(*names, help=help, metavar=metavar)]


# An option for each key that says how to read a file. docs/readings.md explains them.
_FILE_OPTIONS = {
    "encoding": Encoding,
    "sheet": Sheet,
    "delimiter": _text_option("The mark between cells, such as ';', tab or space."),
    "decimal": _text_option("The decimal mark: '.' or ','."),
    "columns": Annotated[
        list[str] | None,
        Option("--column", metavar="NAME=YOURS", help="Your name for a column. May be repeated."),
    ],
    "separator": _text_option("The mark between a sentence's regions, such as '/'."),
    "split_sentences": Annotated[
        bool | None,
        Option(
            "--split-sentences/--no-split-sentences",
            help="Whether to split passages into sentences. By default, unless they have a "
            "sentence_id.",
        ),
    ],
    "language": _text_option("The text's language, such as en or hi."),
}
_OF_EACH_FILE = ("sheet", "delimiter", "decimal", "rows", "regions")
Command = Callable[..., None]


def file_options(*keys: str) -> Callable[[Command], Command]:
    """Give a command an option for each key. It gets those that were set as `file_keys`.

    Where a message advises a key, the user is shown the option.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**values: Any) -> None:
            given = {key: value for key in keys if (value := values.pop(key)) is not None}
            for handler in logging.getLogger("readlab").handlers:
                handler.addFilter(_with_options)
            try:
                if "columns" in given:
                    given["columns"] = column_mapping(given["columns"])
                command(**values, file_keys=given)
            except ReadlabError as error:
                raise ReadlabError(as_options(str(error))) from error

        own = [p for p in signature(command).parameters.values() if p.name != "file_keys"]
        added = [
            Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=_FILE_OPTIONS[key])
            for key in keys
        ]
        with_options.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in [*own, *added]}
        return with_options

    return decorate


def _with_options(record: logging.LogRecord) -> bool:
    record.msg, record.args = as_options(record.getMessage()), ()
    return True


reads_table = file_options("encoding", "sheet", "delimiter", "decimal")
reads_words = file_options(*_FILE_OPTIONS)


def column_mapping(pairs: list[str]) -> dict[str, str | list[str] | None]:
    """The key `columns`, from options such as rt=RT, sentence_id=set,version and word=."""
    mapping: dict[str, str | list[str] | None] = {}
    for pair in pairs:
        name, sign, theirs = map(str.strip, pair.partition("="))
        if not (name and sign) or name in mapping:
            raise ReadlabError(f"Give each column once, as NAME=YOURS. {pair!r} is not that.")
        several = name in ("sentence_id", "text_id", "reader") and "," in theirs
        mapping[name] = theirs.split(",") if several else theirs or None
    return mapping


def as_options(message: str, prefix: str = "") -> str:
    """The message with each piece of YAML that it advises written as options."""

    def reworded(match: re.Match[str]) -> str:
        import yaml

        try:
            ((key, value),) = yaml.load(match[1], yaml.BaseLoader).items()
        except (yaml.YAMLError, ValueError):
            return match[0]
        if key == "columns":
            pairs = {n: ",".join(v) if isinstance(v, list) else v for n, v in value.items()}
            options = [
                f"--{prefix}column " + shlex.quote(f"{name}={'' if theirs == 'null' else theirs}")
                for name, theirs in pairs.items()
            ]
        elif key == "exclude":
            options = [_option(f"exclude-{name}", setting) for name, setting in value.items()]
        else:
            options = [_option(prefix * (key in _OF_EACH_FILE) + key, value)]
        return f"`{' '.join(options)}`"

    keys = "|".join([*_FILE_OPTIONS, "rows", "unit", "first_word", "stimuli", "regions", "keep"])
    return re.sub(rf"`((?:{keys}): [^`]+|exclude: \{{[^`]+)`", reworded, message)


def _option(key: str, value: str | list[str]) -> str:
    name = key.replace("_", "-")
    if value in ("true", "false"):
        return f"--{name}" if value == "true" else f"--no-{name}"
    return f"--{name} {shlex.quote(','.join(value) if isinstance(value, list) else value)}"
