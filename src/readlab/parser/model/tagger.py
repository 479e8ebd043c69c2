"""The tagger: a left-to-right MaxEnt classifier for each column, which may read earlier columns."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from readlab.parser.model.columns import encode, encode_text, hashed
from readlab.parser.model.compiled import in_batches
from readlab.parser.model.compiled.features import Program, scratch_for
from readlab.parser.model.compiled.tagging import UNDECIDED, tag_sentences
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.templates import columns_of, compile_templates
from readlab.parser.model.tokens import chunk_ids, sentence_bounds, text_column
from readlab.parser.model.weights import SparseWeights


@dataclass(frozen=True)
class ColumnTagger:
    """The classifier of one column."""

    name: str
    templates: list[str]
    classes: list[str]
    weights: SparseWeights


@dataclass(frozen=True)
class Tagger:
    """Classifiers in the order in which they run. `chunk_ids` names the column of chunk ids.

    A generative model's tagger has no columns, and gives none.
    """

    columns: list[ColumnTagger]
    chunk_ids: str
    incremental: bool

    @property
    def supplies(self) -> list[str]:
        """The columns that `tag` gives."""
        names = [self.chunk_ids if c.name == "chunk" else c.name for c in self.columns]
        return ["lemma", *names] if names else []

    def tag(
        self,
        tokens: pd.DataFrame,
        lexicon: Lexicon,
        given: pd.DataFrame | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """The annotation columns for the forms in `tokens`. Values in `given` are kept."""
        bounds = sentence_bounds(tokens)
        if not self.columns:
            return pd.DataFrame(index=tokens.index)
        targets = [column.name for column in self.columns]
        names = matrix_columns(targets, [column.templates for column in self.columns])
        matrix = encode(tokens, [None if n in targets else n for n in names], lexicon, bounds)
        tags = {}
        for index, column in enumerate(self.columns):
            choices = np.full(len(tokens), UNDECIDED)
            if given is not None and column.name in given:
                choices[given[column.name].notna().to_numpy()] = 0
                matrix[:, index] = encode_text(given[column.name])
            program = compile_templates(column.templates, names, self.incremental)
            work = partial(_tag_batch, column, program, matrix, index, choices)
            in_batches(work, bounds, threads)
            tags[column.name] = _kept(given, column.name, text_column(column.classes, choices))
        lemmas = _kept(given, "lemma", lexicon.lemmas(tokens["form"], tags["pos"]))
        if "chunk" in tags:
            tags[self.chunk_ids] = chunk_ids(tags.pop("chunk"), bounds)
        return pd.DataFrame({"lemma": lemmas, **tags})


def _tag_batch(
    column: ColumnTagger,
    program: Program,
    matrix: np.ndarray,
    index: int,
    choices: np.ndarray,
    bounds: np.ndarray,
) -> None:
    weights, values = column.weights.table, hashed(column.classes)
    tag_sentences(program, weights, scratch_for(program), matrix, bounds, index, values, choices)


def _kept(given: pd.DataFrame | None, name: str, guessed: pd.Series) -> pd.Series:
    return given[name].fillna(guessed) if given is not None and name in given else guessed


def matrix_columns(targets: list[str], templates: list[list[str]]) -> list[str]:
    """The columns to be tagged, and then the others that their templates read."""
    return list(dict.fromkeys([*targets, *columns_of([t for own in templates for t in own])]))
