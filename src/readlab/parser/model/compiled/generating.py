"""The beam of a generative parser, whose states also hold the words' tags."""

import math

import numpy as np

from readlab.parser.model.compiled import entry, inner
from readlab.parser.model.compiled.beam import (
    ENDING,
    LEXICAL,
    SURPRISAL,
    begin,
    explore,
    keep_finished,
    measure,
    room_needed,
)
from readlab.parser.model.compiled.moves import floor
from readlab.parser.model.compiled.predicting import END, TAG, TAKEN, Forecast, Generator, predict
from readlab.parser.model.compiled.scoring import Scorer, Search, score_state
from readlab.parser.model.compiled.states import NODE, NOTHING, Timing, compact, read_tree


@inner
def _fan(generator: Generator, nodes: np.ndarray, state: int) -> int:
    """How many words up to the current one have its tag."""
    tag, node = generator.paths[nodes[state].analysis, TAG, TAKEN], nodes[state].previous
    while node != NOTHING and generator.paths[nodes[node].analysis, TAG, TAKEN] != tag:
        node = nodes[node].previous
    return nodes[node].fan + 1


@inner
def _start_from(
    scorer: Scorer,
    search: Search,
    generator: Generator,
    nodes: np.ndarray,
    free: int,
    guesses: np.ndarray,
    least: float,
    words: np.ndarray,
) -> int:
    """Put the sorted `guesses` above `least` in the beam, as nodes from `free` on. Count them."""
    for row in range(len(guesses)):
        state, weight = free + row, math.log(guesses[row].weight)
        if weight <= least:
            return row
        nodes[state] = nodes[guesses[row].state]
        nodes[state].analysis = guesses[row].analysis
        nodes[state].fan = _fan(generator, nodes, state)
        search.beam[row], search.weights[row] = state, weight
        score_state(scorer, search, nodes, state, words, row)
    return len(guesses)


@entry
def generate_sentences(
    scorer: Scorer,
    search: Search,
    generator: Generator,
    forecast: Forecast,
    tokens: np.ndarray,
    bounds: np.ndarray,
    symbols: np.ndarray,
    timing: Timing,
    over: int,
    measures: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    analyses: np.ndarray,
) -> None:
    """Fill in each token's `measures` (zeros until now; nats and ms), head, label and analysis."""
    nodes, todo = np.zeros(4096, NODE), np.zeros(np.diff(bounds).max(), np.int64)
    ending, no_gold = np.array([END, END + 1, 0]), heads[:0]
    # The likeliest guesses are followed first, so that most of the others can be skipped.
    wave = min(len(search.beam), 3 + len(search.beam) // 4)
    for sentence in range(len(bounds) - 1):
        first, last = bounds[sentence], bounds[sentence + 1]
        words = tokens[first:last]
        used, size = begin(search, nodes)
        search.weights[0] = 0
        for token in range(first, last + 1):
            room = room_needed(search, nodes, size) + wave
            if used + 2 * room > len(nodes):
                nodes, used = compact(nodes, used, search.beam[:size], 2 * room + len(nodes) // 2)
            symbol = symbols[token] if token < last else ending
            surprisal, lexical = predict(generator, forecast, search, nodes, size, words, symbol)
            guesses = forecast.guesses[: size * (symbol[1] - symbol[0])]
            guesses = guesses[np.argsort(-guesses["weight"], kind="mergesort")]
            if token == last:
                measures[last - 1, ENDING], best = surprisal, guesses[0].state
                read_tree(nodes, best, heads[first:last], labels[first:last], todo)
                for row in range(last - 1, first - 1, -1):
                    best = nodes[best].previous
                    analyses[row] = nodes[best].analysis
                break
            size = 0
            for start in range(0, len(guesses), wave):
                if used + room > len(nodes):
                    nodes = np.concatenate((nodes, nodes))
                own, least = guesses[start : start + wave], floor(search.finished, size)
                count = _start_from(scorer, search, generator, nodes, used, own, least, words)
                if count == 0:
                    break
                used, size = explore(
                    scorer, search, nodes, used + count, count, size, words, no_gold, timing
                )
            used = keep_finished(search, nodes, used, size, no_gold, timing)
            measure(search, nodes, size, over, measures[token])
            measures[token, SURPRISAL], measures[token, LEXICAL] = surprisal, lexical
