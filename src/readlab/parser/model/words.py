"""A generative parser's model of the next word, as it is stored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from readlab.parser.model.columns import encode
from readlab.parser.model.compiled.predicting import FIRST, OPTIONS, STEPS, TAKEN, Generator
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.templates import compile_groups, depends_on_tag
from readlab.parser.model.vocabulary import Vocabulary
from readlab.parser.model.weights import SparseWeights

# Templates of the next word see neither that word nor a later one.
BEFORE_THE_WORD = -1


@dataclass(frozen=True)
class WordModel:
    """`templates` has a list for each step. `compiled.predicting.Generator` explains the rest."""

    vocabulary: Vocabulary
    templates: list[list[str]]
    weights: SparseWeights
    priors: np.ndarray
    paths: np.ndarray
    shares: np.ndarray

    @cached_property
    def _generators(self) -> dict[tuple[str, ...], Generator]:
        return {}

    def generator(self, columns: list[str], lexicon: Lexicon) -> Generator:
        """The model as the beam takes it, for a token matrix with these columns."""
        if tuple(columns) not in self._generators:
            entries = self.vocabulary.annotation(np.arange(len(self.paths))).assign(form="")
            names = [name if depends_on_tag(name) else None for name in columns]
            analyses = encode(entries, names, lexicon, np.arange(len(entries) + 1))
            program = compile_groups(self.templates, columns, BEFORE_THE_WORD, analyses)
            most = int(self.paths[..., OPTIONS].max())
            self._generators[tuple(columns)] = Generator(
                program, self.weights.table, self.priors, self.paths, self.shares, most
            )
        return self._generators[tuple(columns)]

    def check(self) -> None:
        """Raise ValueError unless compiled code can index these arrays safely."""
        self.vocabulary.check()
        first, options, taken = (self.paths[..., field] for field in (FIRST, OPTIONS, TAKEN))
        self.weights.check(options.max())
        inside = (first >= 0) & (first + options <= len(self.priors))
        sizes = {len(self.paths), len(self.shares), len(self.vocabulary.codes)}
        whole = len(sizes) == 1 and len(self.templates) == self.paths.shape[1] == STEPS
        if not (whole and np.all(inside & (taken >= 0) & (taken < options))):
            raise ValueError("the paths do not fit their priors")
