import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readlab.corpus.treebank import treebank_words
from readlab.parser.annotation import annotate
from readlab.parser.model.weights import DenseWeights
from readlab.parser.predictors import Retrieval, parse, parse_trees
from tests.parser.reference import Reference
from tests.parser.toy import VOCABULARY

WORD = st.sampled_from([word for word in VOCABULARY if word != "didn't"] + ["unseen", "."])
ONLINE = ["surprisal", "entropy", "retrieval", "parse_time", "log_prefix_probability"]


def without_ties(model):
    """Toy weights tie exactly, and then either state may survive. Jitter parts them."""

    def jittered(weights):
        noise = np.random.default_rng(0).normal(0, 0.05, weights.weights.shape)
        return replace(weights, weights=(weights.weights + noise).astype(np.float32))

    parser = model.parser
    weights, labels = jittered(parser.weights), jittered(parser.label_weights)
    return replace(
        model, parser=replace(parser, weights=weights, label_weights=labels, lowering_templates=[])
    )


@pytest.mark.parametrize(
    ("features", "labelled", "longest"),
    [("paper", False, 7), ("incremental", False, 6), ("best", False, 5), ("paper", True, 3)],
)
@settings(max_examples=15)
@given(data=st.data(), k=st.sampled_from([1, 2, 3, 10, 25]))
def test_the_beam_equals_brute_force_enumeration(trained, features, labelled, longest, data, k):
    model = without_ties(trained(features, labelled))
    words = [" ".join(data.draw(st.lists(WORD, min_size=2, max_size=longest)))]
    tokens = annotate(model, words)
    reference = Reference(model, tokens)
    got = {
        how: parse(model, words, k, unit="nats", retrieval=Retrieval(aggregate=how))
        for how in ("max", "mean", "best")
    }
    for word, (every, beam) in enumerate(reference.beams(k)):
        assert sum(state.probability for state in every) == pytest.approx(1)
        if len(every) > k and every[k].probability > 0.99999 * beam[-1].probability:
            return  # The same transitions in another order can still tie.
        chances = np.array([state.probability for state in beam])
        shares = chances / chances.sum()
        row = got["max"].iloc[word]
        assert row["surprisal"] == pytest.approx(-math.log(chances.sum()), rel=1e-4, abs=1e-9)
        assert row["entropy"] == pytest.approx(-shares @ np.log(shares), rel=1e-4, abs=1e-9)
        for column, name in [("retrieval", "latency"), ("parse_time", "elapsed")]:
            times = [getattr(state, name) for state in beam]
            assert row[column] == pytest.approx(max(times))
            assert got["mean"][column][word] == pytest.approx(shares @ times, rel=1e-4)
            assert got["best"][column][word] == pytest.approx(times[0])
    assert parse_trees(model, tokens, k)["head"].tolist() == reference.tree(beam)


def test_two_words_have_two_and_then_six_parses_as_in_the_paper(trained):
    surprisal = {k: parse(trained("simple"), ["dog saw"], k)["surprisal"] for k in (1, 2, 5, 6)}
    assert surprisal[1][0] > 1e-9 > surprisal[2][0]
    assert surprisal[5][1] > 1e-12 > surprisal[6][1]


def test_a_model_without_weights_gives_the_values_worked_out_by_hand(trained):
    model = trained("simple")
    empty = DenseWeights(np.zeros(0, np.int64), np.zeros((0, 5), np.float32))
    table = parse(replace(model, parser=replace(model.parser, weights=empty)), ["the dog"], k=4)
    # After SHIFT: 1/6, 1/6, 1/12 and 1/12. After RIGHT-ARC: 1/4 and 1/4.
    assert table["surprisal"].tolist() == pytest.approx([0, -math.log2(5 / 6)])
    assert table["entropy"][0] == pytest.approx(1)
    first_retrieval = 14 * math.sqrt(51) * math.exp(-1.5)
    assert table["retrieval"][0] == pytest.approx(first_retrieval)
    assert table["parse_time"][0] == pytest.approx(101 + first_retrieval)


@pytest.mark.parametrize(
    ("labelled", "treebank"), [(False, "train.conllu"), (True, "chunked.dat")], ids=["ud", "chunks"]
)
@settings(max_examples=25)
@given(
    prefix=st.lists(WORD | st.sampled_from(["didn't", "dog,", "(a"]), min_size=1, max_size=8),
    endings=st.lists(st.lists(WORD, min_size=1, max_size=6), min_size=2, max_size=2),
)
def test_nothing_about_a_prefix_depends_on_what_follows(
    trained, labelled, treebank, prefix, endings
):
    model = trained("incremental", labelled, treebank)
    sentences = [" ".join(prefix + ending) for ending in [[], *endings]]
    for table in (
        annotate(model, sentences),
        parse(model, sentences)[["sentence_id", "word_index", *ONLINE]],
    ):
        shared = table[table["word_index"] <= len(prefix)]
        alone, *continued = (own.to_numpy()[:, 1:] for _, own in shared.groupby("sentence_id"))
        assert all(np.array_equal(alone, other) for other in continued)


def test_a_model_that_looks_ahead_fails_that_property(trained):
    table = parse(trained("best"), ["the dog saw the cat", "the dog saw with a"], k=2)
    assert len(set(table.loc[table["word_index"] == 3, "entropy"])) == 2


@pytest.mark.parametrize("features", ["paper", "best", "generative"])
def test_results_depend_on_neither_threads_nor_neighbouring_sentences(trained, held_out, features):
    model, words = trained(features), treebank_words(held_out)
    one = parse(model, words, threads=1)
    pd.testing.assert_frame_equal(one, parse(model, words, threads=3), check_exact=True)
    shuffled = parse(model, words.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(one, shuffled.sort_index(), check_exact=True)


@pytest.mark.parametrize(
    ("features", "labelled", "k"),
    [
        ("incremental", False, 1),
        ("incremental", False, 1000),
        ("paper", True, 50),
        ("generative", True, 300),
    ],
)
def test_500_words_of_nonsense_do_not_underflow(trained, features, labelled, k):
    model = trained(features, labelled)
    words = [" ".join(np.random.default_rng(0).choice(VOCABULARY, 500))]
    table = parse(model, words, k)
    assert np.isfinite(table[ONLINE]).all(axis=None)
    assert (table[ONLINE[:4]] >= 0).all(axis=None)
    assert table["entropy"].max() <= math.log2(k) + 1e-9
    assert table["surprisal"].tail(100).sum() > 0
    assert table["log_prefix_probability"].iloc[-1] == pytest.approx(-table["surprisal"].sum())


def test_a_long_sentence_matches_brute_force_after_its_memory_is_compacted(trained):
    model = without_ties(trained("paper"))
    words = [" ".join(np.random.default_rng(1).choice(VOCABULARY[:-1], 150))]
    tokens = annotate(model, words)
    reference = Reference(model, tokens)
    beams = [beam for _, beam in reference.beams(4)]
    expected = [-math.log2(sum(state.probability for state in beam)) for beam in beams]
    assert parse(model, words, 4)["surprisal"].tolist() == pytest.approx(expected, abs=1e-4)
    assert parse_trees(model, tokens, 4)["head"].tolist() == reference.tree(beams[-1])
