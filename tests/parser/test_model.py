import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readlab.errors import ReadlabError
from readlab.parser.annotation import annotate
from readlab.parser.model import FORMAT_VERSION, load_model
from readlab.parser.predictors import parse, parse_trees
from readlab.parser.training import train

STORED = Path(__file__).parent / "stored"
SENTENCES = ["The old dogs didn't duck a saw near the hill.", "a girl found that slept ."]


@pytest.fixture(scope="module")
def saved(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "toy.model"
    trained("paper").save(path)
    return path


@pytest.mark.parametrize("features", ["paper", "incremental", "generative"])
def test_training_again_on_other_threads_gives_the_same_bytes(
    trained, toy_folder, tmp_path, features
):
    trained(features).save(tmp_path / "a")
    train(toy_folder / "train.conllu", features, threads=3).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert str(toy_folder).encode() not in (tmp_path / "a").read_bytes()
    expected = parse(trained(features), SENTENCES)
    pd.testing.assert_frame_equal(parse(tmp_path / "a", SENTENCES), expected, check_exact=True)


def test_a_model_of_format_1_still_gives_its_results():
    # Trained with `best`, labelled, on toy.conllx(12, seed=4). Never make these files again.
    model = load_model(STORED / "format-1.model")
    pd.testing.assert_frame_equal(
        parse(model, SENTENCES, k=5)[(old := pd.read_csv(STORED / "format-1.csv")).columns],
        old,
        check_dtype=False,
        rtol=1e-4,
    )
    assert parse_trees(model, annotate(model, ["the dog saw"]))["label"][0] == "det"


def test_a_model_of_format_2_still_gives_its_results():
    # Trained with `generative`, labelled, on toy.conllu(25, seed=4) and invented sentences with
    # elisions, prefixes and an ambiguous contraction. Never make these files again.
    model, old = load_model(STORED / "format-2.model"), pd.read_csv(STORED / "format-2.csv")
    table = parse(model, old[["sentence_id", "word_index", "word"]], k=5)
    pd.testing.assert_frame_equal(table[old.columns], old, check_dtype=False, rtol=1e-4)
    forms = annotate(model, ["l'otarie hazol voit des chef des"])["form"]
    assert " ".join(forms) == "l' otarie ha zol voit des chef de les"


@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans(), flip=st.integers(1, 255))
def test_a_damaged_model_is_refused_or_unharmed(saved, place, cut, flip):
    content = bytearray(saved.read_bytes())
    content[int(place * len(content))] ^= flip
    damaged = saved.with_name("damaged.model")
    damaged.write_bytes(content[: int(place * len(content))] if cut else content)
    try:
        load_model(damaged).save(damaged)
    except ReadlabError as error:
        assert "damaged.model is not a readlab model, or is damaged" in str(error)
    else:
        assert damaged.read_bytes() == saved.read_bytes()


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "later.model", "w") as archive:
        document = {"format": "readlab parser", "version": FORMAT_VERSION + 1}
        archive.writestr("model.json", json.dumps(document))
    with pytest.raises(ReadlabError, match=f"format {FORMAT_VERSION + 1}.*Upgrade readlab"):
        load_model(tmp_path / "later.model")
