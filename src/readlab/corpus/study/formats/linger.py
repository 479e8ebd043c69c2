"""Linger's files for self-paced reading: `items`, and a .dat file of results for each reader."""

import re
from pathlib import Path

import pandas as pd

from readlab.corpus.corpus import refuse_repeats
from readlab.corpus.settings import DESIGN, ReadingsSettings
from readlab.corpus.spacing import with_spacing
from readlab.corpus.study import sources
from readlab.corpus.study.formats.base import Format
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.files import read_text
from readlab.io.labels import groups, labels
from readlab.io.places import located
from readlab.io.tables import SUFFIXES
from readlab.io.tables.cells import Cells

_ITEMS_START = re.compile(rb"(\s*%.*)*+\s*#([ \t]+\S+){3}[ \t]*[\r\n]")
_RESULTS_START = re.compile(rb"(\s*#.*)*+\s*\d+([ \t]+\S+){3}[ \t]+\d+[ \t].+[ \t]-?\d+\s*?[\r\n]")
# An answer that was typed or chosen is in braces, and may have spaces. In the stop-making-sense
# task, a ninth field says whether the sentence still made sense.
_RESULT = re.compile(
    r"\s+".join([*[r"(\S+)"] * 5, r"(\{.*\}|\S+)", r"(\S+)", r"(\S+)(?:\s+([01]))?"]), re.ASCII
)
_COLUMNS = ["reader", *DESIGN, "word_index", "word", "region", "rt", "makes_sense"]
_QUESTION_MARKS = ("?", "!", "*", "%")
# A word ends at a space or a bar. Its region's name follows an @.
_WORD = re.compile(r"([^\s|@]*)(?:@([^\s|]*))?(\|+(?=\S))?")


def holds_items(path: Path) -> bool:
    return _starts_like(path, _ITEMS_START)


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
            # Linger ignores a name that stands apart from its word.
            for word, region, bar in _WORD.findall(line.removeprefix("\\")):
                if word:
                    rows.append((*item, word.replace("_", " "), region, not bar))
                    lines.append(number)
    table = pd.DataFrame(rows, columns=[*DESIGN, "word", "region", "shown"])
    shown = table.pop("shown").to_numpy(float)
    table = table.assign(word=table["word"].str.strip(), sentence_id=groups(table, list(DESIGN)))
    table = with_spacing(table, shown).drop(columns="sentence_id").astype("str")
    return Cells(located(table.replace({"region": {"-": ""}}), f"{path}, line", lines), ",")


class LingerTable(Format):
    """Linger's results that someone has put into one table with a header, questions and all."""

    names = Format.names | {
        "experiment": ("experiment", "expt", "exp"),
        "condition": ("condition", "cond"),
        "word_index": ("word_index", "position", "pos", "wordpos", "wnum"),
    }

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        names = sources.standard_names(table.columns, settings, self.names)
        if "word_index" not in names:
            return False
        positions = labels(table[names["word_index"][0]].drop_duplicates()).dropna()
        questions = positions.str.startswith(_QUESTION_MARKS)
        return bool(questions.any() and positions[~questions].str.isdigit().all())

    def readings(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """A row for each word or region, with the `accuracy` of its trial's answers."""
        position = labels(table["word_index"]).fillna("")
        trial = [name for name in ("reader", "trial", "sentence_id", *DESIGN) if name in table]
        if "region" in table and "accuracy" not in table:
            # A rating has no right answer, and Linger takes any typed answer for right.
            typed = table.get("word", position).str.startswith("{")
            scored = position.str.startswith("!") | (position.str.startswith("?") & ~typed)
            right = labels(table["region"]).map({"1": 1.0, "0": 0.0}).where(scored)
            table = table.assign(accuracy=right.groupby(groups(table, trial)).transform("mean"))
        table = tally.drop(table, position.str.startswith(_QUESTION_MARKS), "answers to questions")
        if "experiment" in table:
            table = tally.drop(table, table["experiment"] == "practice", "practice trials")
        shown = {"word_index": sources.retyped(table["word_index"])}
        if "word" in table:
            shown["word"] = table["word"].str.replace("_", " ")
        if "region" in table:
            shown["region"] = sources.retyped(labels(table["region"]).replace("-", ""))
        return table.assign(**shown)


class LingerResults(LingerTable):
    """A .dat file for each reader."""

    first_word = 0

    def holds_file(self, path: Path) -> bool:
        return _starts_like(path, _RESULTS_START)

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        return False

    def read(self, path: Path, settings: ReadingsSettings) -> Cells:
        rows, lines = [], []
        for number, line in enumerate(read_text(path, settings.encoding).split("\n"), start=1):
            if line.strip() and not line.startswith("#"):
                if not (match := _RESULT.fullmatch(line.strip())):
                    raise ReadlabError(
                        f"{path}, line {number} does not have the 8 fields of Linger's results, "
                        "or the 9 of its stop-making-sense task."
                    )
                rows.append(match.groups(""))
                lines.append(number)
        table = pd.DataFrame(rows, columns=_COLUMNS, dtype="str")
        trial = pd.Series(groups(table, ["reader", *DESIGN]))
        order = trial.groupby(table["reader"]).rank("dense").astype(int).astype("str")
        return Cells(located(table.assign(trial=order), f"{path}, line", lines), ",")

    def readings(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        table = super().readings(table, settings, tally)
        word = [name for name in ("reader", *DESIGN, "word_index") if name in table]
        refuse_repeats(table, word, "a reader's word")
        if "makes_sense" in table and table["makes_sense"].isna().all():
            table = table.drop(columns="makes_sense")
        # Practice trials may have had names where the others have numbers.
        return table.assign(**{n: sources.retyped(table[n]) for n in DESIGN if n in table})
