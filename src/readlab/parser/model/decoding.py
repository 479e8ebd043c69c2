"""The trained parser, and running its beam over a token table."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.parser.model.columns import encode, running_count
from readlab.parser.model.compiled import in_batches
from readlab.parser.model.compiled.beam import MAXIMUM, MEASURES, parse_sentences
from readlab.parser.model.compiled.features import Program, scratch_for
from readlab.parser.model.compiled.generating import generate_sentences
from readlab.parser.model.compiled.lowering import lower_sentences
from readlab.parser.model.compiled.predicting import new_forecast
from readlab.parser.model.compiled.scoring import OUTPUTS, Scorer, new_search
from readlab.parser.model.compiled.states import NO_LABEL, UNTIMED, Timing
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.templates import columns_of, compile_templates, depends_on_tag
from readlab.parser.model.tokens import sentence_bounds, sentence_numbers, text_column
from readlab.parser.model.weights import DenseWeights, SparseWeights
from readlab.parser.model.words import WordModel

WIDEST_BEAM = 100_000


class Parses(NamedTuple):
    """For each token: its measures (nats and ms), and its head and label's number in the tree.

    A generative parser also gives `analyses`, each token's entry in its vocabulary in that tree.
    """

    measures: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    analyses: np.ndarray


@dataclass(frozen=True)
class Parser:
    """Models of the transitions, of arcs' labels, and of which arcs to lower afterwards.

    A generative parser also has `words`, its model of the next word.
    """

    templates: list[str]
    weights: DenseWeights
    labels: list[str]
    label_templates: list[str]
    label_weights: SparseWeights
    lowering_templates: list[str]
    lowering_weights: DenseWeights
    incremental: bool
    words: WordModel | None = None

    @property
    def generative(self) -> bool:
        """Whether it predicts each word, so that its surprisal is that of a probability."""
        return self.words is not None

    @property
    def usual_k(self) -> int:
        """The default width. A generative beam also holds tags, and a wider one is more exact."""
        return 100 if self.generative else 10

    @cached_property
    def columns(self) -> list[str]:
        """The token columns that the parser reads."""
        predicting = [t for step in self.words.templates for t in step] if self.words else []
        own = self.templates + self.label_templates + self.lowering_templates
        return columns_of(own + predicting)

    @cached_property
    def lowering_program(self) -> Program:
        """Lowering works on the finished tree, so it sees every word."""
        return compile_templates(self.lowering_templates, self.columns, incremental=False)

    @cached_property
    def scorer(self) -> Scorer:
        """The weights as the beam takes them, for a token matrix that has the tags."""
        return self._scorer(None)

    def _scorer(self, analyses: np.ndarray | None) -> Scorer:
        return Scorer(
            compile_templates(self.templates, self.columns, self.incremental, analyses),
            self.weights.table,
            compile_templates(self.label_templates, self.columns, self.incremental, analyses),
            self.label_weights.table,
            len(self.labels),
        )

    def check(self) -> None:
        """Raise ValueError if the weights do not fit the parser."""
        self.weights.check(OUTPUTS)
        self.label_weights.check(len(self.labels))
        self.lowering_weights.check(1)
        if self.words:
            self.words.check()

    def label_names(self, parses: Parses) -> pd.Series:
        """Each token's label. Where the parser gave none, `root` or `dep`."""
        unnamed = len(self.labels) + (parses.heads > 0)
        codes = np.where(parses.labels == NO_LABEL, unnamed, parses.labels)
        return text_column([*self.labels, "root", "dep"], codes)

    def run(
        self,
        tokens: pd.DataFrame,
        lexicon: Lexicon,
        k: int | None,
        threads: int | None = None,
        timing: Timing = UNTIMED,
        over: int = MAXIMUM,
    ) -> Parses:
        """Parse each sentence with a beam of `k` states. `over` is how its times are aggregated."""
        k = self.usual_k if k is None else k
        if not isinstance(k, Integral) or not 1 <= k <= WIDEST_BEAM:
            raise ReadlabError(f"k must be a whole number from 1 to {WIDEST_BEAM:,}, not {k!r}.")
        lexicon.check_language(tokens["form"])
        bounds = sentence_bounds(tokens)
        parses = Parses(np.zeros((len(tokens), MEASURES)), *np.zeros((3, len(tokens)), np.int64))
        results = timing, over, parses.measures, parses.heads, parses.labels
        if self.words:
            spelled = [None if depends_on_tag(name) else name for name in self.columns]
            matrix = encode(tokens, spelled, lexicon, bounds)
            generator = self.words.generator(self.columns, lexicon)
            analyses = generator.program.analyses
            scorer, symbols = self._scorer(analyses), self.words.vocabulary.look_up(tokens["form"])
        else:
            matrix, scorer = encode(tokens, self.columns, lexicon, bounds), self.scorer
            fans = _fans(tokens, bounds)

        def parse_batch(batch: np.ndarray) -> None:
            search = new_search(scorer, k)
            if self.words:
                inputs = generator, new_forecast(generator, k), matrix, batch, symbols
                generate_sentences(scorer, search, *inputs, *results, parses.analyses)
                rows, tagged = slice(batch[0], batch[-1]), [name is None for name in spelled]
                np.copyto(matrix[rows], analyses[parses.analyses[rows]], where=tagged)
                if "verbs_between" in self.columns:
                    verbs = matrix[rows, self.columns.index("verbs_between")]
                    verbs[:] = running_count(verbs, batch - batch[0])
            else:
                parse_sentences(scorer, search, matrix, batch, fans, *results)
            if self.lowering_templates:
                self._lower(matrix, batch, parses.heads)

        in_batches(parse_batch, bounds, threads)
        return parses

    def _lower(self, matrix: np.ndarray, bounds: np.ndarray, heads: np.ndarray) -> None:
        program, weights = self.lowering_program, self.lowering_weights.table
        spans = np.column_stack([bounds[:-1], bounds[1:]])
        no_lesson = heads[:0], weights.weights[:0], 0.0
        lower_sentences(program, weights, scratch_for(program), matrix, spans, heads, *no_lesson)


def _fans(tokens: pd.DataFrame, bounds: np.ndarray) -> np.ndarray:
    """For each token, how many of its sentence's tokens up to itself have its tag."""
    tag, tags = pd.factorize(tokens["pos"], use_na_sentinel=False)
    alike = pd.Series(sentence_numbers(bounds) * len(tags) + tag)
    return np.add(alike.groupby(alike, sort=False).cumcount().to_numpy(), 1)
