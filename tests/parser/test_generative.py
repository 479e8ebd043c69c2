"""The generative parser's surprisal is that of a true probability."""

import math
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readlab.corpus.treebank import treebank_words
from readlab.parser.annotation import annotate
from readlab.parser.evaluation import evaluate
from readlab.parser.model.compiled.beam import ENDING, SURPRISAL
from readlab.parser.model.vocabulary import KINDS, UNKNOWN, has_case
from readlab.parser.predictors import Retrieval, describe_columns, parse, parse_trees
from readlab.parser.training import train
from tests.parser import toy
from tests.parser.reference import GenerativeReference, State
from tests.parser.test_beam import ONLINE, WORD, without_ties

PARTS = ["syntactic_surprisal", "lexical_surprisal"]


@pytest.fixture(scope="module")
def with_rare_words(tmp_path_factory):
    """A model with words seen once, classes of unknown words, and tags that words never had."""
    rare = [f"{a}{b}ing {tag} 0" for a in "bcdfg" for b, tag in zip("aeiou", "VVVNN", strict=True)]
    rare += ["Oslo NOUN 0", "12 NUM 0", "dog VERB 0", "old NOUN 0", "the DET 2 / gnu NOUN 0"]
    path = tmp_path_factory.mktemp("rare") / "train.conllu"
    path.write_text(toy.conllu(100, seed=5) + "".join(map(toy.rows, rare)))
    return train(path)


def every_word(model):
    """A form for each word and each class of unknown words, with and without a capital."""
    beginnings = dict(zip(KINDS, ["zz", "אא", "7", "%%"], strict=True))
    for symbol in model.parser.words.vocabulary.symbols[1:]:
        form = symbol
        if symbol.startswith(UNKNOWN):
            form = beginnings[symbol[:2]] + (symbol[3:].rjust(3, "q") if symbol[2:] else "-7")
        yield from [form, form.capitalize()] if has_case(symbol) else [form]


@pytest.mark.parametrize("k", [1, 7])
@pytest.mark.parametrize("prefix", ["the", "a duck saw", "the zorking dog saw a cat ."])
def test_all_next_words_and_the_end_sum_to_one(with_rare_words, prefix, k):
    model, words = with_rare_words, prefix.split()
    forms, vocabulary = list(every_word(model)), model.parser.words.vocabulary
    assert set(vocabulary.numbers(pd.Series(forms))) == set(range(1, len(vocabulary.symbols)))
    sentences = [words, *([*words, form] for form in forms)]
    rows = [(number, form) for number, own in enumerate(sentences) for form in own]
    tokens = pd.DataFrame(rows, columns=["sentence_id", "form"])
    measures = model.parser.run(tokens, model.lexicon, k).measures
    ended, *continued = np.cumsum([len(own) for own in sentences]) - 1
    total = np.exp(-measures[ended, ENDING]) + np.exp(-measures[continued, SURPRISAL]).sum()
    assert total == pytest.approx(1, abs=1e-6)


def total(states):
    return sum(state.probability for state in states)


@pytest.mark.parametrize(
    ("labelled", "k", "longest"),
    [(False, 1, 7), (False, 3, 7), (False, 12, 5), (False, 20_000, 4), (True, 5, 3)],
)
@settings(max_examples=6)
@given(data=st.data())
def test_the_beam_equals_brute_force(trained, with_rare_words, labelled, k, longest, data):
    model = without_ties(trained("generative", True) if labelled else with_rare_words)
    word = WORD | st.sampled_from(["Dog", "gnu"])
    tokens = annotate(model, [" ".join(data.draw(st.lists(word, min_size=2, max_size=longest)))])
    words = tokens[["sentence_id", "word_index", "word"]]
    table = parse(model, words, k, unit="nats", retrieval=Retrieval(aggregate="mean"))
    reference, beam = GenerativeReference(model, tokens), [State()]
    vocabulary = model.parser.words.vocabulary
    sizes = vocabulary.sizes[vocabulary.numbers(tokens["form"])]
    for row, size in zip(table.itertuples(), sizes, strict=True):
        guesses = list(reference.guesses(beam))
        every = [after for _, guess in guesses for after in reference.finished(guess)]
        every.sort(key=attrgetter("probability"), reverse=True)
        assert row.surprisal == pytest.approx(-math.log(total(every) / total(beam) / size), 1e-4)
        by_tag = pd.DataFrame([(g.entries[-1], tag, g.probability) for tag, g in guesses])
        tags, joint = by_tag.groupby(0).sum().to_numpy().T
        given_tag = np.average(joint / tags, weights=joint)
        assert row.lexical_surprisal == pytest.approx(-math.log(given_tag / size), 1e-4, 1e-6)
        if len(every) > k and every[k].probability > 0.99999 * every[k - 1].probability:
            return  # Of states that tie, either may survive.
        beam = every[:k]
        shares = np.array([state.probability for state in beam]) / total(beam)
        assert row.entropy == pytest.approx(-shares @ np.log(shares), 1e-4, 1e-6)
        assert row.retrieval == pytest.approx(shares @ [state.latency for state in beam], 1e-4)
    best = max(reference.ended(beam), key=attrgetter("probability"))
    heads = dict(zip(best.stack[1:], best.stack, strict=False)) | best.heads
    trees = parse_trees(model, tokens, k)
    assert trees["head"].tolist() == [heads[word] for word in sorted(heads)]
    assert trees["pos"].tolist() == reference.tags_of(best)


@pytest.mark.parametrize(
    ("labelled", "treebank"), [(False, "train.conllu"), (True, "chunked.dat")], ids=["ud", "chunks"]
)
@settings(max_examples=15)
@given(
    prefix=st.lists(WORD | st.sampled_from(["didn't", "dog,", "(a"]), min_size=1, max_size=8),
    ending=st.lists(WORD, min_size=1, max_size=6),
)
def test_nothing_depends_on_a_later_word(trained, labelled, treebank, prefix, ending):
    model = trained("generative", labelled, treebank)
    table = parse(model, [" ".join(prefix), " ".join(prefix + ending)], 5)[ONLINE + PARTS]
    assert np.array_equal(table[: len(prefix)], table[len(prefix) : 2 * len(prefix)])


def test_surprisal_converges_and_is_the_sum_of_its_parts(trained, held_out):
    model, words = trained("generative"), treebank_words(held_out).head(300)
    *narrow, wide = (parse(model, words, k) for k in (1, 10, 100, 2000))
    errors = [(table["surprisal"] - wide["surprisal"]).abs().mean() for table in narrow]
    assert errors[0] > errors[1] > errors[2] and errors[2] < 0.02 < 1 < wide["surprisal"].mean()
    assert wide[PARTS].sum(axis="columns").tolist() == pytest.approx(wide["surprisal"].tolist())
    assert (wide[PARTS] >= 0).all(axis=None)


@pytest.mark.parametrize("features", ["generative", "paper"])
def test_the_columns_are_those_that_are_described(trained, features):
    model = trained(features)
    assert [*parse(model, ["a dog"]).columns[3:]] == [*describe_columns(model.parser.generative)]


def test_it_comes_close_to_the_toy_grammars_own_probabilities(trained):
    table = parse(trained("generative"), ["the dog saw a cat", "the the the near near"])
    good, bad = (own for _, own in table.groupby("sentence_id"))
    # A sentence begins with a determiner 9 times in 10, and there are two of them.
    assert good["syntactic_surprisal"].iloc[0] == pytest.approx(-math.log2(0.9), abs=0.1)
    assert good["lexical_surprisal"].iloc[0] == pytest.approx(1, abs=0.2)
    assert bad["syntactic_surprisal"].iloc[1:].min() > 4 > good["syntactic_surprisal"].max()


def test_labels_and_morphology_come_with_the_tree(trained, held_out):
    model = trained("generative", True)
    trees = parse_trees(model, annotate(model, ["the dogs saw a saw."]))
    assert trees["label"].tolist() == ["det", "nsubj", "root", "det", "obj", "punct"]
    assert trees["feats.Number"].tolist() == ["_", "Plur", "_", "_", "Sing", "_"]
    assert trees["lemma"].tolist() == ["the", "dog", "see", "a", "saw", "."]
    assert evaluate(model, held_out)["las"] > 85


def test_a_word_that_breaks_agreement_costs_more(tmp_path):
    numbers = {"this": ("Sing", ""), "these": ("Plur", "s")}
    trees = [
        f"{article} DET 2 Number={number} / {noun}{ending} NOUN 0 Number={number}"
        for noun in toy.NOUNS * 3
        for article, (number, ending) in numbers.items()
    ]
    # The last noun is never seen after a determiner, so only its number can tell.
    trees += ["gnus NOUN 0 Number=Plur"] * 3
    (tmp_path / "a.conllu").write_text("".join(map(toy.rows, trees)))
    bits = parse(train(tmp_path), ["these gnus", "this gnus"])["surprisal"]
    assert bits[3] > bits[1] + 1


def test_paths_that_lead_outside_their_priors_are_refused(trained):
    words = trained("generative").parser.words
    with pytest.raises(ValueError, match="do not fit"):
        replace(words, priors=words.priors[:-1]).check()
