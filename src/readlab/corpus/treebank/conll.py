"""The CoNLL-U and CoNLL-X formats: one file's text as sentences, with every tree checked."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import regex

from readlab.errors import ReadlabError
from readlab.io.files import read_text

UNSEEN = -1
UNPARSED = -1

# UD's Hindi and Urdu treebanks keep in MISC what their CoNLL-X originals have in FEATS.
_MISC_FEATURES = ("ChunkId=", "ChunkType=", "Vib=", "Tam=", "Stype=", "Voicetype=")
_COMMENT = regex.compile(r"#\s*(sent_id|newdoc(?: id)?|text)\s*(?:=\s*(.*))?")
_RANGE = regex.compile(r"([0-9]+)-([0-9]+)")
_EMPTY_NODE = regex.compile(r"[0-9]+\.[0-9]+")
_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)


class Token(NamedTuple):
    """A syntactic word. `head` counts from 1, with 0 for the root and UNPARSED for no tree.

    `word` is the place, from 0, of the displayed word that holds the token, or UNSEEN.
    """

    form: str
    lemma: str
    cpos: str
    pos: str
    feats: str
    head: int
    label: str
    word: int


@dataclass(frozen=True)
class Sentence:
    """A sentence's tokens, and its `words` as a reader sees them. `place` is its file and line."""

    id: str
    document: str
    tokens: tuple[Token, ...]
    words: tuple[str, ...]
    place: str


class _LineError(Exception):
    """Arguments: the line's number and what is wrong with it."""


def read_conll(path: Path, encoding: str | None = None) -> Iterator[Sentence]:
    """The sentences of one file. A fault is reported with its line and cause."""
    document, count = path.stem, 0
    comments: dict[str, str] = {}
    rows: list[tuple[int, list[str]]] = []
    try:
        for number, line in enumerate([*read_text(path, encoding).split("\n"), ""], start=1):
            line = line.strip()
            if line.startswith("#"):
                if comment := _COMMENT.fullmatch(line):
                    comments[comment[1]] = comment[2] or ""
            elif line:
                rows.append((number, _cells(number, line)))
            elif rows:
                count += 1
                if "newdoc id" in comments or "newdoc" in comments:
                    document = comments.get("newdoc id") or f"{path.stem}-{count}"
                tokens, words = _read_sentence(rows, comments.get("text", ""), path.suffix)
                name = comments.get("sent_id") or f"{path.stem}-{count}"
                yield Sentence(name, document, tokens, words, f"{path.name}, line {rows[0][0]}")
                comments, rows = {}, []
    except _LineError as error:
        raise ReadlabError(f"{path}, line {error.args[0]}: {error.args[1]}") from None


def _cells(number: int, line: str) -> list[str]:
    cells = line.split("\t") if "\t" in line else line.split()
    if len(cells) == 8:  # CoNLL-X is often saved without its two projective columns.
        return [*cells, "_", "_"]
    if len(cells) != 10:
        raise _LineError(number, f"expected 10 columns with tabs between, but found {len(cells)}.")
    return [cell.strip() for cell in cells] if " " in line else cells


def _read_sentence(
    rows: list[tuple[int, list[str]]], text: str, suffix: str
) -> tuple[tuple[Token, ...], tuple[str, ...]]:
    tokens: list[Token] = []
    lines: list[int] = []
    words: list[str] = []
    joined, covered_until = False, 0
    for number, (index, form, lemma, cpos, pos, feats, head, label, _, misc) in rows:
        expected = len(tokens) + 1
        is_token = index == str(expected)
        span = None if is_token else _RANGE.fullmatch(index)
        if not is_token and _EMPTY_NODE.fullmatch(index):
            continue
        if not is_token and not (span and int(span[1]) == expected < int(span[2])):
            hint = " Is a blank line missing before it?" if index == "1" else ""
            raise _LineError(number, f"expected token {expected}, but the ID is {index!r}.{hint}")
        if not form:
            raise _LineError(number, "the FORM is empty.")
        unseen = form not in text and (form == "NULL" or (form == "null" and "chunkId" in feats))
        if not unseen and expected > covered_until:
            if joined and not _UNSPACED_SCRIPT.match(form):
                words[-1] += form
            else:
                words.append(form)
            joined = "SpaceAfter=No" in misc
        if span:
            covered_until = int(span[2])
            continue
        if head != "_" and not head.isdecimal():
            raise _LineError(number, f"the HEAD must be a token's number or 0, but is {head!r}.")
        if misc != "_" and (more := [m for m in misc.split("|") if m.startswith(_MISC_FEATURES)]):
            feats = "|".join(more if feats == "_" else [feats, *more])
        parent = UNPARSED if head == "_" else int(head)
        word = UNSEEN if unseen else len(words) - 1
        cpos, pos = (pos if cpos == "_" else cpos), (cpos if pos == "_" else pos)
        tokens.append(Token(form, lemma, cpos, pos, feats, parent, label, word))
        lines.append(number)
    if covered_until > len(tokens):
        raise _LineError(rows[-1][0], f"a multiword token needs a token {covered_until}.")
    if not words:
        raise _LineError(rows[0][0], "the sentence has no word that a reader would see.")
    _check_tree([token.head for token in tokens], lines, one_root=suffix.lower() == ".conllu")
    return tuple(tokens), tuple(words)


def _check_tree(heads: list[int], lines: list[int], one_root: bool) -> None:
    if set(heads) == {UNPARSED}:
        return
    for head, line in zip(heads, lines, strict=True):
        if head == UNPARSED:
            raise _LineError(line, "the HEAD is missing, though other tokens have one.")
        if head > len(heads):
            raise _LineError(line, f"the HEAD is {head}, but there are {len(heads)} tokens.")
    if one_root and heads.count(0) > 1:
        second = heads.index(0, heads.index(0) + 1)
        raise _LineError(lines[second], "a second root. CoNLL-U allows one HEAD of 0 a sentence.")
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        token, path = start, []
        while token and not reached_from[token]:
            reached_from[token] = start
            path.append(token)
            token = heads[token - 1]
        if reached_from[token] == start:
            cycle = " -> ".join(map(str, [*path[path.index(token) :], token]))
            raise _LineError(lines[token - 1], f"the heads form a cycle, {cycle}, off the root.")
