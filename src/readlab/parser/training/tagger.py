"""Train the tagger."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from readlab.parser.model.columns import SPELLINGS, annotation_column, encode
from readlab.parser.model.compiled import in_threads
from readlab.parser.model.compiled.features import scratch_for
from readlab.parser.model.compiled.tagging import tagging_keys
from readlab.parser.model.lexicon import Lexicon
from readlab.parser.model.tagger import ColumnTagger, Tagger, matrix_columns
from readlab.parser.model.templates import atoms_of, compile_templates
from readlab.parser.model.tokens import CHUNK_IDS, FEATS, sentence_bounds
from readlab.parser.training.feature_set import FeatureSet
from readlab.parser.training.maxent import fit_classes

_MOST_ATTRIBUTE_VALUES = 100
_MOST_TAGS = 2_000


def train_tagger(
    tokens: pd.DataFrame,
    lexicon: Lexicon,
    features: FeatureSet,
    needed: Sequence[str],
    threads: int | None = None,
) -> Tagger:
    """A tagger for both tags and for whichever other columns are `needed`."""
    bounds = sentence_bounds(tokens)
    ids = next((name for name in CHUNK_IDS if name in tokens), "")
    targets = ["pos", "cpos", *["chunk"] * ("chunk" in needed or ids in needed)]
    targets += [name for name in needed if name.startswith(FEATS) and name != ids]
    templates = [_templates(features, targets[: i + 1]) for i in range(len(targets))]
    names = matrix_columns(targets, templates)
    matrix = encode(tokens, names, lexicon, bounds)

    def train_column(index: int) -> ColumnTagger:
        values = annotation_column(tokens, targets[index], bounds)
        most = _MOST_ATTRIBUTE_VALUES if index else _MOST_TAGS
        classes = values.value_counts(sort=False).sort_values(ascending=False, kind="stable")[:most]
        answers = classes.index.get_indexer(pd.Index(values))
        program = compile_templates(templates[index], names, features.incremental)
        keys = np.zeros((len(tokens), len(program.salts)), np.int64)
        tagging_keys(program, scratch_for(program), matrix, bounds, keys)
        usable = slice(None) if answers.min() >= 0 else answers >= 0
        weights = fit_classes(keys[usable], answers[usable], epochs=2 if index else 5)
        return ColumnTagger(targets[index], templates[index], classes.index.tolist(), weights)

    columns = in_threads(train_column, list(range(len(targets))), threads)
    return Tagger(columns, ids, features.incremental)


def _templates(features: FeatureSet, targets: list[str]) -> list[str]:
    """The templates for the last of `targets` that read only what is known by its turn."""
    *earlier, own = targets
    known = {*SPELLINGS, "usual_tags", *earlier}
    templates = features.attribute_templates if earlier else features.tag_templates
    return [
        template
        for template in dict.fromkeys(t.replace(".self", f".{own}") for t in ["bias", *templates])
        if all(
            not atom.links
            and not (features.incremental and atom.looks_ahead)
            and (atom.name in known or (atom.name == own and atom.offset < 0))
            for atom in atoms_of(template)
        )
    ]
