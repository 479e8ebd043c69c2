"""Linger's files for self-paced reading: `items`, and a .dat file of results for each reader."""

import re
from pathlib import Path

import pandas as pd

from readlab.corpus.corpus import refuse_repeats
from readlab.corpus.settings import DESIGN
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.files import read_text
from readlab.io.labels import groups
from readlab.io.places import located
from readlab.io.tables import SUFFIXES
from readlab.io.tables.cells import Cells

_ITEMS_START = re.compile(rb"(\s*%.*)*+\s*#([ \t]+\S+){3}[ \t]*[\r\n]")
_RESULTS_START = re.compile(rb"(\s*#.*)*+\s*\d+([ \t]+\S+){3}[ \t]+\d+[ \t].+[ \t]-?\d+\s*?[\r\n]")
# An answer that was typed or chosen is in braces, and may have spaces.
_RESULT = re.compile(r"\s+".join([*[r"(\S+)"] * 5, r"(\{.*\}|\S+)", r"(\S+)", r"(\S+)"]), re.ASCII)
_COLUMNS = ["reader", *DESIGN, "word_index", "word", "region", "rt"]
_QUESTION_MARKS = ("?", "!", "*", "%")


def holds_items(path: Path) -> bool:
    return _starts_like(path, _ITEMS_START)


def holds_results(path: Path) -> bool:
    return _starts_like(path, _RESULTS_START)


def _starts_like(path: Path, pattern: re.Pattern[bytes]) -> bool:
    with path.open("rb") as file:
        start = file.read(10_000).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return path.suffix.lower() not in SUFFIXES and bool(pattern.match(start.replace(b"\r", b"\n")))


def read_items(path: Path, encoding: str | None) -> Cells:
    """A row for each word or region, in which `_` joins words and `@` precedes a region's name."""
    rows, lines = [], []
    seen: dict[tuple[str, ...], int] = {}
    for number, line in enumerate(read_text(path, encoding).split("\n"), start=1):
        line = line.strip()
        if line.startswith("#"):
            item = tuple(line.split()[1:])
            if len(item) != len(DESIGN):
                raise ReadlabError(f"{path}, line {number} is not `# experiment item condition`.")
            if seen.setdefault(item, number) != number:
                raise ReadlabError(f"{path}, line {number} repeats the item of line {seen[item]}.")
        elif not line.startswith(_QUESTION_MARKS):
            for shown in line.removeprefix("\\").replace("|", " ").split():
                word, _, region = shown.partition("@")
                rows.append((*item, word, region))
                lines.append(number)
    table = pd.DataFrame(rows, columns=[*DESIGN, "word", "region"], dtype="str")
    return Cells(_as_shown(located(table, f"{path}, line", lines)), ",")


def read_results(paths: list[Path], encoding: str | None, tally: Tally) -> Cells:
    """A row for each word or region, with its trial's order and the `accuracy` of its answers."""
    table = pd.concat(_read_rows(path, encoding) for path in paths)
    tally.count("read", "rows", 0, len(table))
    trial = pd.Series(groups(table, ["reader", *DESIGN]), table.index)
    # A rating has no right answer, and Linger takes any typed answer for right.
    scored = table["word_index"].str.startswith("!") | (
        table["word_index"].str.startswith("?") & ~table["word"].str.startswith("{")
    )
    right = table["region"].eq("1").astype(float).where(scored)
    table = table.assign(
        trial=trial.groupby(groups(table, ["reader"])).rank("dense").astype(int).astype("str"),
        accuracy=right.groupby(trial.to_numpy()).transform("mean").astype("str").fillna(""),
    )
    table = tally.drop(table, table["word_index"].str.startswith(_QUESTION_MARKS), "questions")
    table = tally.drop(table, table["experiment"] == "practice", "practice trials")
    refuse_repeats(table, ["reader", *DESIGN, "word_index"], "a reader's word")
    return Cells(_as_shown(table), ",")


def _read_rows(path: Path, encoding: str | None) -> pd.DataFrame:
    rows, lines = [], []
    for number, line in enumerate(read_text(path, encoding).split("\n"), start=1):
        if line.strip() and not line.startswith("#"):
            if not (match := _RESULT.fullmatch(line.strip())):
                raise ReadlabError(
                    f"{path}, line {number} does not have the 8 fields of Linger's results."
                )
            rows.append(match.groups())
            lines.append(number)
    return located(pd.DataFrame(rows, columns=_COLUMNS, dtype="str"), f"{path}, line", lines)


def _as_shown(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        word=table["word"].str.replace("_", " "), region=table["region"].replace("-", "")
    )
