"""Feature templates such as `s0.pos b0+1.form`, and their translation into programs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from readlab.errors import ReadlabError, unknown
from readlab.parser.model.columns import AHEAD, COLUMNS, COUNTS, SPELLINGS, hashed
from readlab.parser.model.compiled import features
from readlab.parser.model.compiled.features import Program
from readlab.parser.model.tokens import FEATS, MOST_TOKENS

_LINKS = {
    "head": (features.HEAD,),
    "ldep": (features.LDEP,),
    "ldep2": (features.LDEP, features.SIBLING),
    "ldep3": (features.LDEP, features.SIBLING, features.SIBLING),
    "rdep": (features.RDEP,),
    "rdep2": (features.RDEP, features.SIBLING),
    "rdep3": (features.RDEP, features.SIBLING, features.SIBLING),
    "open": (features.OPEN,),
}
_KINDS = {
    **dict.fromkeys(COLUMNS, features.COLUMN),
    **dict.fromkeys(COUNTS, features.BETWEEN),
    "label": features.LABEL,
    "lefts": features.LEFTS,
    "rights": features.RIGHTS,
    "distance": features.DISTANCE,
    "attached": features.ATTACHED,
    "waiting": features.WAITING,
    "rooted": features.ROOTED,
}
_TAGGED_KINDS = {features.COLUMN: features.TAGGED, features.BETWEEN: features.TAGGED_BETWEEN}
_ATOM = re.compile(r"((?:\w+\()*)(b0|s[0-9])(\)*)([+-][0-9]{1,2})?\.(\S+)")


class Atom(NamedTuple):
    """One value: from b0, follow `links`, move by `offset` words, and read `name`."""

    links: tuple[int, ...]
    offset: int
    name: str

    @property
    def kind(self) -> int:
        return _KINDS.get(self.name, features.COLUMN)

    @property
    def reads_column(self) -> bool:
        return self.kind in (features.COLUMN, features.BETWEEN)

    @property
    def depends_on_tag(self) -> bool:
        return self.reads_column and depends_on_tag(self.name)

    @property
    def looks_ahead(self) -> bool:
        return self.name in AHEAD or (not self.links and self.offset > 0)

    @property
    def group(self) -> int:
        if self.reads_column or self.kind == features.DISTANCE:
            groups = {(): features.OF_WORD, (features.BELOW,): features.OF_PAIR}
            return groups.get(self.links, features.OF_STATE)
        return features.OF_STATE


def depends_on_tag(column: str) -> bool:
    """Whether a column needs more than the token's spelling."""
    return column not in (*SPELLINGS, "usual_tags", "punctuation_between")


def atoms_of(template: str) -> list[Atom]:
    """The values that a template joins. `bias` has none."""
    return [] if template == "bias" else [_atom(text) for text in template.split()]


def _atom(text: str) -> Atom:
    match = _ATOM.fullmatch(text)
    if not match or match[1].count("(") != len(match[3]):
        raise ReadlabError(
            f"Cannot read {text!r}. Write it like s0.pos, b0+1.form or head(s0).pos."
        )
    calls, base, _, offset, name = match.groups()
    links = (features.BELOW,) * (0 if base == "b0" else int(base[1]) + 1)
    for call in reversed(calls.split("(")[:-1]):
        if call not in _LINKS:
            raise unknown("link", call, _LINKS)
        links += _LINKS[call]
    if name not in _KINDS and not name.startswith(FEATS):
        raise unknown("property", name, [*_KINDS, "feats.NAME"])
    atom = Atom(links, int(offset or 0), name)
    if atom.offset and atom.kind != features.COLUMN:
        raise ReadlabError(f"In {text!r}, {name} belongs to the tree, so it takes no offset.")
    return atom


def columns_of(templates: Sequence[str]) -> list[str]:
    """The token columns that these templates read."""
    return sorted({atom.name for t in templates for atom in atoms_of(t) if atom.reads_column})


def compile_templates(
    templates: Sequence[str],
    columns: Sequence[str],
    incremental: bool,
    analyses: np.ndarray | None = None,
) -> Program:
    """The program for `templates`, on a token matrix with these columns.

    Given `analyses`, a matrix with the same columns, what depends on a tag is read from there.
    """

    def group_of(atom: Atom) -> int:
        # States with the same s0 and b0 may still differ in the tags of those words' neighbours.
        varies = atom.depends_on_tag and (atom.offset or atom.kind == features.BETWEEN)
        return features.OF_STATE if varies and analyses is not None else atom.group

    groups: list[list[str]] = [[] for _ in range(features.GROUPS)]
    for template in dict.fromkeys(templates):
        groups[max(map(group_of, atoms_of(template)), default=0)].append(template)
    return compile_groups(groups, columns, 0 if incremental else MOST_TOKENS, analyses)


def compile_groups(
    groups: Sequence[Sequence[str]],
    columns: Sequence[str],
    lookahead: int,
    analyses: np.ndarray | None,
) -> Program:
    """The program for groups of templates, each of which can be read without the others."""
    addresses: dict[tuple[int, ...], int] = {(): 0}
    links, atoms, starts = [(0, 0)], [(0, 0, 0, 0)], []
    terms: list[list[int]] = []
    for templates in groups:
        starts.append((len(atoms), len(terms)))
        numbers: dict[Atom, int] = {}
        for parts in map(atoms_of, templates):
            for atom in parts:
                for depth in range(1, len(atom.links) + 1):
                    if (path := atom.links[:depth]) not in addresses:
                        addresses[path] = len(links)
                        links.append((path[-1], addresses[path[:-1]]))
                if atom not in numbers:
                    numbers[atom] = len(atoms)
                    column = columns.index(atom.name) if atom.reads_column else 0
                    tagged = analyses is not None and atom.depends_on_tag
                    kind = _TAGGED_KINDS[atom.kind] if tagged else atom.kind
                    atoms.append((addresses[atom.links], atom.offset, kind, column))
            terms.append([numbers[atom] for atom in parts])
    starts.append((len(atoms), len(terms)))
    padded = np.zeros((len(terms), max(map(len, terms), default=0)), np.uint32)
    for row, numbered in zip(padded, terms, strict=True):
        row[: len(numbered)] = numbered
    return Program(
        np.array(links, np.uint32),
        np.array(atoms, np.int32),
        padded,
        hashed([template for templates in groups for template in templates]) | 1,
        np.array(starts, np.uint32),
        lookahead,
        np.zeros((0, 0), np.int64) if analyses is None else analyses,
    )
