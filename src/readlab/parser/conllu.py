"""Write parses as CoNLL-U."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from readlab.corpus.treebank.spelling import normal_form
from readlab.io.files import atomic
from readlab.parser.model.tokens import FEATS, MISSING, sentence_bounds


def write_conllu(trees: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write the table that `parse_trees` gave. Reading it back gives the same words."""
    rows = trees.to_dict("records")
    feats = sorted((name for name in trees.columns if name.startswith(FEATS)), key=str.lower)
    with atomic(Path(path)) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for first, last in pairwise(sentence_bounds(trees)):
            file.writelines(f"{line}\n" for line in _sentence(rows[first:last], feats))


def _sentence(rows: list[dict[Any, Any]], feats: list[str]) -> Iterator[str]:
    words = [list(tokens) for _, tokens in groupby(rows, lambda row: row["word_index"])]
    yield f"# sent_id = {_cell(rows[0]['sentence_id'])}"
    yield f"# text = {' '.join(_cell(tokens[0]['word']) for tokens in words)}"
    number = 1
    for tokens in words:
        word, forms = tokens[0]["word"], [token["form"] for token in tokens]
        if len(tokens) == 1:
            forms = [word]
        elif spelled_apart := _as_spelled(word, forms):
            forms = spelled_apart
        else:
            yield "\t".join([f"{number}-{number + len(tokens) - 1}", _cell(word), *MISSING * 8])
        for token, form in zip(tokens, forms, strict=True):
            pairs = [f"{f.removeprefix(FEATS)}={token[f]}" for f in feats if token[f] != MISSING]
            joined = "".join(forms) == word and token is not tokens[-1]
            cells = [number, form, token["lemma"], token["cpos"], token["pos"], "|".join(pairs)]
            cells += [token["head"], token["label"], "", "SpaceAfter=No" * joined]
            yield "\t".join(map(_cell, cells))
            number += 1
    yield ""


def _as_spelled(word: str, forms: list[str]) -> list[str] | None:
    """The word cut into its tokens, in its own spelling, or None if they are not its pieces."""
    parts = []
    for form in forms:
        sizes = range(len(word), 0, -1)
        size = next((n for n in sizes if normal_form(word[:n]) == normal_form(form)), 0)
        parts.append(word[:size])
        word = word[size:]
    return parts if all(parts) and not word else None


def _cell(value: object) -> str:
    return " ".join(str(value).split()) or MISSING
