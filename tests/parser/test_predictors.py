import math

import pandas as pd
import pytest

from readlab.errors import ReadlabError
from readlab.parser.annotation import annotate
from readlab.parser.predictors import Retrieval, gold_costs, parse


def test_the_words_keep_their_order_and_their_other_columns(trained):
    words = pd.DataFrame(
        {"sentence_id": ["b", "a", "b", "b"], "word_index": [2, 0, 0, 1], "note": [1, 2, 3, 4]},
        index=[9, 9, 3, 1],
    ).assign(word=["saw", "NULL", "the", "dog"])
    table = parse(trained("paper"), words, k=1)
    pd.testing.assert_frame_equal(table[words.columns], words)
    in_order = parse(trained("paper"), ["the dog saw", "NULL"], k=1)
    assert table["surprisal"].tolist() == in_order["surprisal"][[2, 3, 0, 1]].tolist()


def test_a_displayed_word_sums_its_tokens(trained):
    model = trained("incremental")
    apart = parse(model, ["the dog did n't duck , a cat"], k=2)
    regions = ["the dog", "didn't", "duck,", "a", "cat"]
    words = pd.DataFrame({"sentence_id": 1, "word_index": range(5), "word": regions})
    joined, parts = parse(model, words, k=2), apart.groupby([0, 0, 1, 1, 2, 2, 3, 4])
    for column in ("surprisal", "retrieval", "parse_time"):
        assert joined[column].tolist() == pytest.approx(parts[column].sum().tolist())
    for column in ("entropy", "log_prefix_probability"):
        assert joined[column].tolist() == pytest.approx(parts[column].last().tolist())
    assert joined["surprisal_no_punctuation"][2] == apart["surprisal"][4] < joined["surprisal"][2]


def test_bits_are_the_default_unit(trained):
    bits, nats = (parse(trained("paper"), ["a saw saw"], 2, **u) for u in ({}, {"unit": "nats"}))
    for column in ("surprisal", "entropy", "log_prefix_probability"):
        assert (bits[column] * math.log(2)).tolist() == pytest.approx(nats[column].tolist())


def test_each_retrieval_constant_takes_its_place_in_the_formula(trained):
    constants = Retrieval(10, 0.25, 1, production_time=14, reading_time=2)
    first = parse(trained("paper"), ["dog"], retrieval=constants).iloc[0]
    latency = 10 * math.exp(-(math.log(16**-0.25) + 1))
    assert (first["retrieval"], first["parse_time"]) == pytest.approx((latency, 30 + latency))


def test_integration_and_storage_are_counted_in_displayed_words():
    # The dog, that we fed, didn't bark.
    tokens = pd.DataFrame(
        {
            "sentence_id": 1,
            "word_index": [1, 2, 2, 3, 4, 5, 5, 6, 6, 7, 7],
            "form": ["The", "dog", ",", "that", "we", "fed", ",", "did", "n't", "bark", "."],
            "gold_head": [2, 10, 6, 6, 6, 2, 10, 10, 10, 0, 10],
        }
    )
    costs = gold_costs(pd.concat([tokens.assign(sentence_id=0, gold_head=None), tokens]))
    assert costs["sentence_id"].tolist() == [1] * 7
    assert costs["integration"].tolist() == [0, 0, 0, 0, 1, 0, 4]
    assert costs["storage"].tolist() == [1, 1, 2, 2, 1, 1, 0]
    assert gold_costs(tokens.drop(columns="gold_head")).empty


def test_parsed_trees_give_the_costs(trained):
    table = parse(trained("paper"), ["the old dog saw a cat."])
    assert table["integration"].tolist() == [0, 0, 1, 0, 0, 0]
    assert table["storage"].tolist() == [1, 1, 1, 0, 1, 0]


def test_distances_are_in_words_where_rows_are_regions(trained):
    regions = ["the old dog", "didn't saw", "a cat"]
    words = pd.DataFrame({"sentence_id": 1, "word_index": range(3), "word": regions})
    table = parse(trained("paper"), words)
    assert (table["integration"].tolist(), table["storage"].tolist()) == ([1, 1, 0], [1, 0, 0])


def test_a_sign_that_is_read_aloud_is_not_punctuation(trained):
    table = parse(trained("paper"), ["the dog & the cat"], k=1)
    assert table["surprisal_no_punctuation"][2] == table["surprisal"][2] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "from 1 to"),
        ({"k": 2.5}, "whole number"),
        ({"unit": "bit"}, "mean 'bits'"),
        ({"threads": -1}, "1 or more"),
    ],
)
def test_bad_options_are_refused(trained, options, message):
    with pytest.raises(ReadlabError, match=message):
        parse(trained("paper"), ["a dog"], **options)


def test_another_script_is_refused_and_pseudo_words_get_a_warning(trained, caplog):
    with pytest.raises(ReadlabError, match=r"in Devanagari script, and the model's .* in Latin"):
        parse(trained("paper"), ["राम ने आम खाया ।"])
    parse(trained("paper"), ["the dog saw राम", "12 ."])
    assert not caplog.text
    assert len(parse(trained("paper"), ["the slithy toves gimbled mimsily"])) == 5
    assert "4 of 5 words are rare or absent" in caplog.text


def test_a_whole_book_on_one_line_is_refused(trained):
    with pytest.raises(ReadlabError, match="Sentence 2 has 6,000 tokens"):
        parse(trained("paper"), ["a dog", "a dog " * 3000])


def test_tokens_that_do_not_fit_the_words_or_the_model_are_refused(trained):
    model, words = trained("gnp"), ["the dog saw", "a cat"]
    tokens = annotate(model, words)
    for wrong, message in [
        (tokens[:-1], "no tokens for sentence 2, word 2"),
        (annotate(model, ["the dog saw", "a key"]), "no tokens for sentence 2, word 2"),
        (tokens[::-1], "must stay in the order"),
        (tokens.iloc[[0, 3, 1, 2, 4]], "must stay in the order"),
        (annotate(trained("paper"), words), "no 'feats.Number'"),
    ]:
        with pytest.raises(ReadlabError, match=message):
            parse(model, words, tokens=wrong)
