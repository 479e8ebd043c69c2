"""A generative parser's probability of the next word, from each state of the beam.

A word is chosen in four steps, each a MaxEnt choice that starts from prior probabilities: its tag
(or the sentence's end), its group within the tag, its member of the group, and its first letter's
case. An entry of the vocabulary is a word with one of its tags, and has a path through the steps.
"""

import math
from typing import NamedTuple

import numpy as np

from readlab.parser.model.compiled import inner
from readlab.parser.model.compiled.features import (
    Program,
    Scratch,
    follow_links,
    join_atoms,
    mix,
    read_atoms,
    scratch_for,
)
from readlab.parser.model.compiled.scoring import Search
from readlab.parser.model.compiled.weights import Sparse, score_sparse

TAG, GROUP, MEMBER, CASE = range(4)
STEPS = 4
# A step of a path: what its features are hashed with, where its options' priors begin, how many
# options there are, and which is taken. For CASE, the token says which.
SALT, FIRST, OPTIONS, TAKEN = range(4)
# The first entry stands for the sentence's end.
END = 0
MOST_TAGS = 8
_REMEMBERED = 4096

GUESS = np.dtype([("weight", np.float64), ("state", np.int32), ("analysis", np.int32)])


class Generator(NamedTuple):
    """The model of the next word. Its program has a group of templates for each step."""

    program: Program
    weights: Sparse
    priors: np.ndarray
    paths: np.ndarray  # for each entry and step: SALT, FIRST, OPTIONS and TAKEN
    shares: np.ndarray  # for each entry: its fixed share of a member that it has with others
    most_options: int


class Forecast(NamedTuple):
    """One thread's working memory."""

    guesses: np.ndarray  # each state of the beam with each tag of the word
    chances: np.ndarray  # for each tag of the word, one state's probability of each step
    with_tag: np.ndarray  # for each tag of the word, the beam's probability of the tag
    with_word: np.ndarray  # and that of the tag and the word together
    scores: np.ndarray
    known: np.ndarray  # steps' probabilities that other states may share
    known_for: np.ndarray
    keys: np.ndarray
    scratch: Scratch


def new_forecast(generator: Generator, k: int) -> Forecast:
    """Working memory for a beam of `k` states."""
    return Forecast(
        np.zeros(k * MOST_TAGS, GUESS),
        np.zeros((MOST_TAGS, STEPS)),
        np.zeros(MOST_TAGS),
        np.zeros(MOST_TAGS),
        np.zeros(generator.most_options, np.float32),
        np.zeros(_REMEMBERED),
        np.zeros(_REMEMBERED, np.int64),
        np.zeros(len(generator.program.salts), np.int64),
        scratch_for(generator.program),
    )


@inner
def _score_options(generator: Generator, forecast: Forecast, step: int, path: np.ndarray) -> float:
    """Score a step's options, after `join_atoms`, and return the total of their odds."""
    first, last = generator.program.groups[step, 1], generator.program.groups[step + 1, 1]
    for template in range(first, last):
        forecast.keys[template] = forecast.scratch.keys[template] ^ path[SALT]
    scores, priors = forecast.scores[: path[OPTIONS]], generator.priors[path[FIRST] :]
    score_sparse(generator.weights, forecast.keys[first:last], scores)
    total = 1.0  # The priors sum to 1, and most options of a large group have no score.
    for option in range(len(scores)):
        if scores[option] != 0:
            total += priors[option] * (math.exp(np.float64(scores[option])) - 1)
    return total


@inner
def _follow_paths(
    generator: Generator,
    forecast: Forecast,
    nodes: np.ndarray,
    state: int,
    words: np.ndarray,
    symbol: np.ndarray,
) -> None:
    """Write one state's `forecast.chances`."""
    first, last, capital = symbol[0], symbol[1], symbol[2]
    follow_links(generator.program, nodes, state, forecast.scratch.found)
    for step in range(np.int64(STEPS)):
        context = read_atoms(generator.program, step, nodes, words, forecast.scratch)
        scored, total = -1, 1.0
        for analysis in range(first, last):
            path = generator.paths[analysis, step]
            taken = capital if step == CASE else path[TAKEN]
            if path[OPTIONS] == 1:
                forecast.chances[analysis - first, step] = 1
                continue
            look = mix(mix(context, path[SALT]), path[FIRST] + taken) | 1
            row = (look >> 40) % _REMEMBERED
            if forecast.known_for[row] != look:
                if scored < 0:
                    join_atoms(generator.program, step, forecast.scratch)
                if scored != path[FIRST]:
                    scored, total = path[FIRST], _score_options(generator, forecast, step, path)
                odds = math.exp(np.float64(forecast.scores[taken]))
                forecast.known[row] = generator.priors[path[FIRST] + taken] * odds / total
                forecast.known_for[row] = look
            forecast.chances[analysis - first, step] = forecast.known[row]


@inner
def predict(
    generator: Generator,
    forecast: Forecast,
    search: Search,
    nodes: np.ndarray,
    size: int,
    words: np.ndarray,
    symbol: np.ndarray,
) -> tuple[float, float]:
    """Write `forecast.guesses` for the next word. Return its surprisal, and the lexical part.

    `symbol` has the word's first entry, the one after its last, and 1 if it has a capital.
    `search.weights` must hold the log shares of the beam's states.
    """
    first, tags = symbol[0], symbol[1] - symbol[0]
    for tag in range(tags):
        forecast.with_tag[tag] = forecast.with_word[tag] = 0
    for row in range(size):
        _follow_paths(generator, forecast, nodes, search.beam[row], words, symbol)
        share = math.exp(search.weights[row])
        for tag in range(tags):
            chances, guess = forecast.chances[tag], forecast.guesses[row * tags + tag]
            given_tag = chances[GROUP] * chances[MEMBER] * chances[CASE]
            guess.weight = share * chances[TAG] * given_tag * generator.shares[first + tag]
            guess.state, guess.analysis = search.beam[row], first + tag
            forecast.with_tag[tag] += share * chances[TAG]
            forecast.with_word[tag] += guess.weight
    total = lexical = 0.0
    for tag in range(tags):
        total += forecast.with_word[tag]
        lexical += forecast.with_word[tag] ** 2 / forecast.with_tag[tag]
    return -math.log(total), -math.log(lexical / total)
