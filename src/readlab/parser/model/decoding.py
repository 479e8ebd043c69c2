"""The trained parser, and running its beam over a token table."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.parser.model.columns import encode
from readlab.parser.model.compiled import in_batches
from readlab.parser.model.compiled.beam import MAXIMUM, parse_sentences
from readlab.parser.model.compiled.features import Program, scratch_for
from readlab.parser.model.compiled.lowering import lower_sentences
from readlab.parser.model.compiled.scoring import OUTPUTS, Scorer, new_search
from readlab.parser.model.compiled.states import NO_LABEL, UNTIMED, Timing
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.templates import columns_of, compile_templates
from readlab.parser.model.tokens import sentence_bounds, sentence_numbers, text_column
from readlab.parser.model.weights import DenseWeights, SparseWeights

WIDEST_BEAM = 100_000


class Parses(NamedTuple):
    """For each token: its measures (nats and ms), and its head and label's number in the tree."""

    measures: np.ndarray
    heads: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Parser:
    """Models of the transitions, of arcs' labels, and of which arcs to lower afterwards."""

    templates: list[str]
    weights: DenseWeights
    labels: list[str]
    label_templates: list[str]
    label_weights: SparseWeights
    lowering_templates: list[str]
    lowering_weights: DenseWeights
    incremental: bool

    @cached_property
    def columns(self) -> list[str]:
        """The token columns that the parser reads."""
        return columns_of(self.templates + self.label_templates + self.lowering_templates)

    @cached_property
    def lowering_program(self) -> Program:
        """Lowering works on the finished tree, so it sees every word."""
        return compile_templates(self.lowering_templates, self.columns, incremental=False)

    @cached_property
    def scorer(self) -> Scorer:
        """The weights as the beam takes them."""
        return Scorer(
            compile_templates(self.templates, self.columns, self.incremental),
            self.weights.table,
            compile_templates(self.label_templates, self.columns, self.incremental),
            self.label_weights.table,
            len(self.labels),
        )

    def check(self) -> None:
        """Raise ValueError if the weights do not fit the parser."""
        self.weights.check(OUTPUTS)
        self.label_weights.check(len(self.labels))
        self.lowering_weights.check(1)

    def label_names(self, parses: Parses) -> pd.Series:
        """Each token's label. Where the parser gave none, `root` or `dep`."""
        unnamed = len(self.labels) + (parses.heads > 0)
        codes = np.where(parses.labels == NO_LABEL, unnamed, parses.labels)
        return text_column([*self.labels, "root", "dep"], codes)

    def run(
        self,
        tokens: pd.DataFrame,
        lexicon: Lexicon,
        k: int,
        threads: int | None = None,
        timing: Timing = UNTIMED,
        over: int = MAXIMUM,
    ) -> Parses:
        """Parse each sentence with a beam of `k` states. `over` is how its times are aggregated."""
        if not isinstance(k, Integral) or not 1 <= k <= WIDEST_BEAM:
            raise ReadlabError(f"k must be a whole number from 1 to {WIDEST_BEAM:,}, not {k!r}.")
        lexicon.check_language(tokens["form"])
        bounds = sentence_bounds(tokens)
        matrix = encode(tokens, self.columns, lexicon, bounds)
        tag, tags = pd.factorize(tokens["pos"], use_na_sentinel=False)
        alike = pd.Series(sentence_numbers(bounds) * len(tags) + tag)
        fans = np.add(alike.groupby(alike, sort=False).cumcount().to_numpy(), 1)
        parses = Parses(np.zeros((len(tokens), 4)), *np.zeros((2, len(tokens)), np.int64))
        scorer, lowering = self.scorer, self.lowering_program
        lowering_weights = self.lowering_weights.table

        def parse_batch(batch: np.ndarray) -> None:
            search = new_search(scorer, k, np.diff(batch).max())
            parse_sentences(scorer, search, matrix, batch, fans, timing, over, *parses)
            if self.lowering_templates:
                scratch, spans = scratch_for(lowering), np.column_stack([batch[:-1], batch[1:]])
                no_lesson = parses.heads[:0], lowering_weights.weights[:0], 0.0
                lower_sentences(
                    lowering, lowering_weights, scratch, matrix, spans, parses.heads, *no_lesson
                )

        in_batches(parse_batch, bounds, threads)
        return parses
