from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readlab.corpus.loading import load_study, reading_measures
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError

WORDS = as_words(["a b c d", "e f g h"])
MEASURES = ["FFD", "FPRT", "RPD", "TFT", "skipped", "regression_out", "regression_in"]


def by_definition(sequence, word):
    """One word's measures from a trial's (position, duration) pairs; None is off the text."""
    on_text = [(at, time) for at, time in sequence if at is not None]
    places = [at for at, _ in on_text]
    if word not in places:
        return [np.nan] * 4 + [1, np.nan, np.nan]
    total = sum(time for at, time in on_text if at == word)
    entered = any(at == word < before for before, at in pairwise(places))
    first = places.index(word)
    if max(places[: first + 1]) > word:
        return [np.nan] * 3 + [total, 1, np.nan, entered]
    first_pass = go_past = regressed = 0
    for at, time in sequence[[at for at, _ in sequence].index(word) :]:
        if at != word:
            break
        first_pass += time
    for at, time in on_text[first:]:
        if at > word:
            break
        go_past += time
        regressed |= at < word
    return [on_text[first][1], first_pass, go_past, total, 0, regressed, entered]


def table(trials):
    rows = [
        (number // 2, 2 - number % 2, at, time)
        for number, sequence in enumerate(trials)
        for at, time in sequence
    ]
    return pd.DataFrame(rows, columns=["reader", "sentence_id", "word_index", "fixation_duration"])


FIXATION = st.tuples(st.sampled_from([1, 2, 3, 4, None]), st.integers(50, 500))
TRIAL = st.lists(FIXATION, max_size=10).filter(lambda trial: any(at for at, _ in trial))


@settings(max_examples=30)
@given(st.lists(TRIAL, min_size=1, max_size=6))
def test_the_measures_equal_their_definitions(trials):
    measures = reading_measures(table(trials), WORDS, first_word=1)
    expected = [by_definition(trial, word) for trial in trials for word in (1, 2, 3, 4)]
    np.testing.assert_array_equal(measures[MEASURES], np.array(expected, float))


def test_a_regression_may_leave_its_sentence_within_a_text():
    fixations = pd.DataFrame(
        {"sentence_id": [1, 2, 1, 2], "word_index": [1, 1, 4, 4], "fixation_duration": 100}
    ).assign(reader=1, trial=1, accuracy=1, x=range(4))
    measures = reading_measures(fixations, WORDS.assign(text_id=1))
    assert measures["RPD"].fillna(0).tolist() == [100, 0, 0, 0, 200, 0, 0, 100]
    assert measures["accuracy"].eq(1).all()
    assert "x" not in measures
    with pytest.raises(ReadlabError, match="row 3 goes back to a sentence"):
        reading_measures(fixations, WORDS)


def test_data_viewers_fixation_report_is_put_in_order(tmp_path):
    (tmp_path / "fixations.txt").write_text(
        "RECORDING_SESSION_LABEL\tTRIAL_INDEX\titem\tCURRENT_FIX_INDEX\tCURRENT_FIX_DURATION\t"
        "CURRENT_FIX_INTEREST_AREA_ID\tCURRENT_FIX_INTEREST_AREA_LABEL\n"
        "s1\t1\t2\t3\t300\t2\tf\ns1\t1\t2\t1\t100\t2\tf\ns1\t1\t2\t2\t200\t.\t.\n"
    )
    corpus, counts = load_study(tmp_path / "fixations.txt", WORDS.assign(item=WORDS["sentence_id"]))
    assert corpus.joined().loc[1, ["word", "FPRT", "TFT"]].tolist() == ["f", 100, 400]
    assert counts.iloc[1].tolist() == ["fixations off the text", "rows", 1, 2]
