from functools import cache

import pytest

from readlab.corpus.treebank import read_treebank
from readlab.parser.training import train
from tests.parser import toy


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "train.conllu").write_text(toy.conllu(300, seed=1), encoding="utf-8")
    (folder / "test.conllu").write_text(toy.conllu(150, seed=2), encoding="utf-8")
    (folder / "chunked.dat").write_text(toy.conllx(300, seed=3), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def held_out(toy_folder):
    return read_treebank(toy_folder / "test.conllu")


@pytest.fixture(scope="session")
def trained(toy_folder):
    """A function from a feature set's name to a toy model, which is trained once."""

    @cache
    def model(features, labelled=False, treebank="train.conllu"):
        return train(toy_folder / treebank, features, labelled)

    return model
