"""Train a generative parser's model of the next word."""

from dataclasses import replace

import numpy as np
import pandas as pd

from readlab.parser.model.columns import hashed
from readlab.parser.model.compiled import in_threads
from readlab.parser.model.compiled.features import scratch_for
from readlab.parser.model.compiled.learning import derive_predictions
from readlab.parser.model.compiled.predicting import (
    CASE,
    END,
    FIRST,
    GROUP,
    MEMBER,
    OPTIONS,
    SALT,
    STEPS,
    TAG,
    TAKEN,
)
from readlab.parser.model.templates import compile_groups
from readlab.parser.model.tokens import FEATS, flagged, sentence_bounds
from readlab.parser.model.vocabulary import has_case
from readlab.parser.model.weights import SparseWeights
from readlab.parser.model.words import BEFORE_THE_WORD, WordModel
from readlab.parser.training.examples import Examples
from readlab.parser.training.feature_set import FeatureSet
from readlab.parser.training.maxent import fit_classes
from readlab.parser.training.vocabulary import as_vocabulary, find_entries, list_entries

# With more fine tags than this, as in Czech, the coarse ones are predicted.
_MOST_FINE_TAGS = 200
_RAREST_PAIR = 150
# So many of a tag's commonest words each have a group to themselves, if they are this frequent.
_OWN_GROUPS, _FREQUENT = 30, 30
_LARGEST_GROUP = 1000
# For each step: the passes, the inverse of the L2 penalty, AdaGrad's rate, and how that slows.
_LEARNING = {
    TAG: (4, 0.2, 0.15, 0.5),
    GROUP: (4, 0.3, 0.25, 0.5),
    MEMBER: (4, 1.0, 1.0, 0.5),
    CASE: (2, 1.0, 0.3, 0.5),
}


def count_words(
    tokens: pd.DataFrame, features: FeatureSet, needed: list[str]
) -> tuple[WordModel, np.ndarray]:
    """A model with priors but no weights yet, and each token's entry in its vocabulary."""
    tokens = tokens.assign(tag=_tags(tokens))
    attributes = [name for name in [*features.morphology, *needed] if name.startswith(FEATS)]
    columns = ["lemma", "pos", "cpos", *dict.fromkeys(attributes)]
    entries = list_entries(tokens, columns)
    vocabulary = as_vocabulary(entries, columns)
    found = find_entries(tokens, entries, vocabulary)

    bounds = sentence_bounds(tokens)
    end = pd.DataFrame({"tag": "", "group": "", "member": "", "weight": [len(bounds) - 1.0]})
    table = pd.concat([end, entries.assign(group=_groups(entries, features))], ignore_index=True)
    paths, priors = np.zeros((len(table), STEPS, 4), np.int64), np.zeros(0)
    for step in (TAG, GROUP, MEMBER):
        paths[:, step], own = _choices(table, step, first=len(priors))
        priors = np.concatenate([priors, own])
    inside = np.delete(np.arange(len(tokens)), bounds[:-1])
    capitals = vocabulary.look_up(tokens["form"])[inside, 2]
    paths[:, CASE], own = _cases(table, found[inside], capitals, first=len(priors))
    members = table.groupby(["tag", "group", "member"])["weight"]
    shares = (table["weight"] / members.transform("sum")).to_numpy(copy=True)
    priors, untrained = np.concatenate([priors, own]), SparseWeights.empty()
    return WordModel(vocabulary, features.word_templates, untrained, priors, paths, shares), found


def _tags(tokens: pd.DataFrame) -> pd.Series:
    """The fine and the coarse tag together, as English `has` is VBZ as a verb or an auxiliary."""
    if tokens["pos"].nunique() > _MOST_FINE_TAGS:
        return tokens["cpos"]
    pairs = tokens["pos"] + " " + tokens["cpos"]
    counts = pairs.map(pairs.value_counts())
    commonest = counts.groupby(tokens["pos"]).transform("idxmax")
    return pairs.where(counts >= _RAREST_PAIR, pairs[commonest].to_numpy())


def _groups(entries: pd.DataFrame, features: FeatureSet) -> pd.Series:
    """Each entry's group: its own if it is frequent, and else that of its morphology."""
    by_member = entries.groupby(["tag", "member"])
    groups = pd.Series("", entries.index, dtype="str")
    for name in features.morphology:
        groups += " " + entries[name]
    ranked = entries.assign(group=groups, mass=by_member["weight"].transform("sum"))
    ranked = ranked.sort_values(["mass", "member"], ascending=False, kind="stable")
    members = ranked.drop_duplicates(["tag", "group", "member"]).copy()
    frequent = members["count"].where(members["count"] >= _FREQUENT)
    own = frequent.groupby(members["tag"]).rank("first", ascending=False) <= _OWN_GROUPS
    part = members.groupby(["tag", "group"]).cumcount() // _LARGEST_GROUP
    members["name"] = members["member"].where(own, members["group"] + "\t" + part.astype("str"))
    keys = ["tag", "group", "member"]
    return ranked[keys].join(members.set_index(keys)["name"], on=keys)["name"]


def _choices(table: pd.DataFrame, step: int, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's path through one step, and the options' priors, which will begin at `first`."""
    keys = ["tag", "group", "member"][: step + 1]
    by_option = table.assign(step=str(step)).groupby(["step", *keys])
    weights, option = by_option["weight"].sum(), by_option.ngroup().to_numpy()
    choice, names = pd.factorize(weights.droplevel(-1).index)
    starts = np.searchsorted(choice, np.arange(len(names) + 1))
    priors = weights.to_numpy() / np.bincount(choice, weights)[choice]
    own = choice[option]
    salts = _salts([f"{step} {number}" for number in range(len(names))])
    path = [salts[own], first + starts[own], np.diff(starts)[own], option - starts[own]]
    return np.column_stack(path), priors


def _cases(
    table: pd.DataFrame, found: np.ndarray, capitals: np.ndarray, first: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same for capitals, from the entries `found` in the treebank past a sentence's start."""
    uses, capital = (np.bincount(found, own, len(table)) for own in (None, capitals))
    tag, tags = pd.factorize(table["tag"])
    of_tag = (np.bincount(tag, capital / uses.clip(1)) + 0.1) / (np.bincount(tag, uses > 0) + 1)
    chance = (capital + of_tag[tag]) / (uses + 1)
    options = 1 + flagged(table["symbol"].fillna(""), has_case)
    salts = _salts([f"{CASE} {number}" for number in range(len(tags))])
    path = [salts[tag], first + 2 * np.arange(len(table)), options, np.zeros_like(tag)]
    return np.column_stack(path), np.column_stack([1 - chance, chance]).ravel()


def _salts(names: list[str]) -> np.ndarray:
    """Hashes that leave a key's sign and lowest bit as they are."""
    return hashed(names) & (2**63 - 2)


def fit_words(
    model: WordModel,
    columns: list[str],
    examples: Examples,
    found: np.ndarray,
    capitals: np.ndarray,
    threads: int | None,
) -> WordModel:
    """The model with weights, learned from the gold state before each token and sentence's end."""
    program = compile_groups(model.templates, columns, BEFORE_THE_WORD, None)
    entries, capitals = (np.insert(own, examples.bounds[1:], END) for own in (found, capitals))
    keys = np.zeros((len(entries), len(program.salts)), np.int64)
    derive_predictions(program, scratch_for(program), *examples[:4], keys)

    def fit_step(step: int) -> SparseWeights:
        rows = np.flatnonzero(model.paths[entries, step, OPTIONS] > 1)
        path = model.paths[entries[rows], step]
        own = keys[rows, program.groups[step, 1] : program.groups[step + 1, 1]] ^ path[:, [SALT]]
        answers = capitals[rows] if step == CASE else path[:, TAKEN].copy()
        priors = np.log(model.priors), path[:, [FIRST, OPTIONS]]
        return fit_classes(own, answers, *_LEARNING[step], priors=priors)

    parts = in_threads(fit_step, list(range(STEPS)), threads)
    return replace(model, weights=SparseWeights.joined(parts))
