"""The syntax of Ibex's and PCIbex's results: lines whose columns are named in the comments above.

Messages here never quote a line, which starts with the hash of its sender's address.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import pandas as pd

from readlab.corpus.study.formats.platform import SENDER, SENT
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.files import read_text
from readlab.io.places import located

Layout = tuple[str, ...]
SUBMISSION, CONTROLLER, ELEMENT, GROUP = "<submission>", "<controller>", "<element>", "<group>"
KIND, NAME, PARAMETER, VALUE = "<kind>", "<name>", "<parameter>", "<value>"
EVENT_TIME, RIGHT, UNUSED = "<event time>", "<right>", "<unused>"
_FIRST = (SENT, SENDER, CONTROLLER, "script_position", ELEMENT, "label", GROUP)
_PENN = (*_FIRST, KIND, NAME, PARAMETER, VALUE, EVENT_TIME)
_COMMENTS = "<comments>"
# The headings that Ibex's controllers write, by their letters alone.
_HEADINGS = {
    "readingtime": "rt",
    "readingtimetofirstanswer": "rt",
    "newline": "newline",
    "sentenceorsentencemd": UNUSED,
    "alternative": "distractor",
    "wordonleftright": "side",
    "totaltimetocorrectanswer": "rt_to_correct",
    "whetherornotanswerwascorrectnullifna": RIGHT,
    "timetakentoanswer": "answer_time",
    "comments": _COMMENTS,
}
_OF_CLASSIC = {"wordnumber": PARAMETER, "word": VALUE, "questionnullifnone": PARAMETER}
_DASHED = (*_FIRST, PARAMETER, VALUE, "rt", "newline", UNUSED)
_MAZE = (*_FIRST, PARAMETER, VALUE, "distractor", "side", "maze_correct", "rt", UNUSED)
_QUESTION = (*_FIRST, PARAMETER, VALUE, RIGHT, "answer_time")
_TAKEN = ("rt", "word", "word_index", "answer", "reader", *_FIRST, *_MAZE, *_HEADINGS.values())

_START = re.compile(
    rb'^"?# (Results on|Columns below this|The lines below this)|^"?\d{10}\W+[0-9a-f]{32}\W', re.M
)
_NUMBERED = re.compile(r"#\s+(?:Col\. )?(\d{1,4})[.:] (.*?)\.?")
_RESULT = re.compile(r'"?[\d.]+(?:[eE]\+\d+)?"?([,;\t])')
_QUOTED = re.compile(r'"([^"]|"")*"')
_ESCAPE = re.compile(r"%(2C|[01][0-9A-F])")


def holds_results(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(10_000).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return bool(_START.search(start.replace(b"\r", b"\n")))


class _Comments:
    """What the comments so far say of the lines that follow them.

    Ibex may describe a cycle of lines. PCIbex's farm lists only the columns that have changed.
    """

    def __init__(self) -> None:
        self.cycle: list[dict[int, str]] = [{}]
        self.layouts: list[Layout] = []
        self.lines = self.submission = 0

    def read(self, comment: str) -> None:
        if match := _NUMBERED.fullmatch(comment):
            self.cycle[-1][int(match[1])] = match[2]
        elif comment.startswith("# Results on"):
            self.submission += 1
        elif comment.startswith(("# Columns below", "# Line 1:", "# ...First 7")):
            self.cycle = [{}]
        elif comment.startswith("# Line "):
            self.cycle.append({})
        else:
            return
        self.layouts, self.lines = [], 0

    def next_layout(self) -> Layout:
        if not self.layouts:
            self.layouts = [
                _layout(tuple(names.get(n, "") for n in range(1, max(names, default=0) + 1)))
                for names in self.cycle
            ]
        self.lines += 1
        return self.layouts[(self.lines - 1) % len(self.layouts)]


@cache
def _layout(headings: Layout) -> Layout:
    """readlab's names for the headings. The first ones vary by version, and go by their place."""
    letters = [re.sub("[^a-z]", "", heading.lower()) for heading in headings]
    if "pennelementtype" not in letters:
        known = _HEADINGS | _OF_CLASSIC | {"answer": VALUE, "correct": "maze_correct"}
        return (*_FIRST, *(known.get(name, UNUSED) for name in letters[len(_FIRST) :]))
    # A script's own columns come first, then the controller's, and then Comments.
    end = headings.index("Comments") if "Comments" in headings else len(headings)
    first_own = ("Reading time", "Alternative", "Whether or not answer")
    is_maze = "wordonleftright" in letters[:end]
    starts = [n for n in range(len(_PENN), end) if headings[n].startswith(first_own[is_maze:])]
    start = letters.index("wordonleftright") - 1 if is_maze else max(starts, default=end)
    logged = [f"{h}_in_file" if plain(h) in _TAKEN else h for h in headings[len(_PENN) : start]]
    known = _HEADINGS | {"correct": "maze_correct"}
    own = [known.get(name, UNUSED) for name in letters[start:end]]
    return (*_PENN, *(name or UNUSED for name in logged), *own, _COMMENTS)


def _by_shape(fields: list[str]) -> Layout:
    """The layout of a line of Ibex's own controllers, in a file whose comments do not give it."""
    controller, count = fields[2], len(fields)
    if controller == "Maze":
        return (*_MAZE, "rt_to_correct") if count > len(_MAZE) else _MAZE
    if controller == "Question" or (count == len(_QUESTION) and "Judgment" in controller):
        return _QUESTION
    if controller.startswith("Dashed") and count > len(_FIRST) + 1:
        return _DASHED
    return _FIRST


def read_results(path: Path, encoding: str | None) -> pd.DataFrame:
    """A `located` row for each line of results."""
    comments, delimiter = _Comments(), ""
    blocks: dict[Layout, list[list]] = defaultdict(list)
    for number, line in enumerate(read_text(path, encoding).split("\n"), start=1):
        # A spreadsheet pads short lines with empty cells, and quotes some comments.
        bare = line.strip(',;\t" \xa0')
        if bare.startswith("#"):
            comments.read(bare)
        elif bare:
            match = _RESULT.match(line.lstrip())
            delimiter = delimiter or (match[1] if match else ",")
            fields = _fields(line, delimiter)
            if not match or len(fields) < len(_FIRST):
                raise ReadlabError(
                    f"{path}, line {number} is neither a comment nor a line of Ibex's results. "
                    "Use the file as the server gave it."
                )
            layout = _fitting(comments.next_layout(), fields, f"{path}, line {number}")
            blocks[layout].append([number, comments.submission, *fields[: len(layout)]])
    if not blocks:
        raise ReadlabError(f"{path} has no results yet.")
    table = pd.concat([_frame(layout, rows) for layout, rows in blocks.items()]).sort_index()
    return located(table, f"{path}, line", table.index)


def _fields(line: str, delimiter: str) -> list[str]:
    """Ibex quotes no field, so quotation marks are the words' unless a spreadsheet added them."""
    fields = [field.strip() for field in line.strip().rstrip(delimiter).split(delimiter)]
    if '""' in line or '"' in "".join(fields[:3]):
        quoted = [field for field in fields if '"' in field]
        if all(map(_QUOTED.fullmatch, quoted)):
            return [f[1:-1].replace('""', '"') if '"' in f else f for f in fields]
    return fields


def _fitting(layout: Layout, fields: list[str], place: str) -> Layout:
    """The columns of a line. One that holds a time or an answer must have exactly those."""
    if fields[2] == "PennController":
        if KIND not in layout:
            raise ReadlabError(
                f"{place} has no comments above it that name its columns. Download the results "
                "again, with their comments."
            )
        if "rt" not in layout and RIGHT not in layout:
            if any(re.match("Controller-(Dashed|Maze)", kind) for kind in fields[7:8]):
                layout = layout if len(fields) <= len(layout) else (*layout, "rt")
            elif len(fields) >= len(_PENN):
                return layout if fields[7] == "Key" and len(fields) == len(layout) else _PENN
    elif len(layout) != len(fields) or KIND in layout:
        layout = _by_shape(fields)
    if "rt" not in layout and RIGHT not in layout:
        return _FIRST
    if len(fields) != len(layout):
        raise ReadlabError(
            f"{place} has {len(fields)} fields, where {len(layout)} are expected. Perhaps the file "
            "was cut short or edited, or the script logged a value with a comma."
        )
    return layout


def _frame(layout: Layout, rows: list[list]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["<line>", SUBMISSION, *layout]).set_index("<line>")
    table = table.loc[:, ~table.columns.duplicated(keep="last")]
    return table.drop(columns=[UNUSED, _COMMENTS], errors="ignore").astype("str").apply(_unescaped)


def _unescaped(cells: pd.Series) -> pd.Series:
    """Ibex escapes commas and control characters, and nothing else: 50%25 is just that."""
    escaped = cells[cells.str.contains("%", regex=False)].unique()
    plain_text = {text: _ESCAPE.sub(lambda m: chr(int(m[1], 16)), text) for text in escaped}
    return cells.map(plain_text).fillna(cells).astype("str") if plain_text else cells
