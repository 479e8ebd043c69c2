import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from readlab.cli import app
from readlab.corpus.treebank import read_treebank, treebank_words
from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.parser.predictors import parse


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def model(trained, tmp_path):
    trained("paper", True).save(tmp_path / "toy.model")
    return tmp_path / "toy.model"


def test_train_evaluate_and_parse_agree_with_python(toy_folder, held_out, tmp_path):
    model, stimuli, out = tmp_path / "m", tmp_path / "stimuli.txt", tmp_path / "out.csv"
    stimuli.write_text("the dog saw a cat.\n\nA duck didn't duck.\n")
    assert (
        run("train", toy_folder / "train.conllu", "--stimuli", stimuli, "-o", model).exit_code == 0
    )
    assert load_model(model).provenance["features"] == "generative"
    scores = run("evaluate", model, toy_folder / "test.conllu", "-k", 3, "--json").stdout
    assert json.loads(scores) == evaluate(model, held_out, k=3)
    assert run("parse", model, stimuli, "-k", 3, "-o", out).exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv(out), parse(model, stimuli.read_text(), k=3))


def test_parses_written_as_conllu_read_back_as_the_same_words(model, tmp_path):
    text = "The dog didn’t duck (a “cat”), NULL.\n#\nthe dog saw a cat\n"
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    run("parse", model, tmp_path / "in.txt", "-o", tmp_path / "out.conllu")
    treebank = read_treebank(tmp_path / "out.conllu")
    assert treebank_words(treebank)["word"].tolist() == text.split()
    last = [(token.head, token.label) for token in treebank.sentences[-1].tokens]
    assert last == [(2, "det"), (3, "nsubj"), (0, "root"), (5, "det"), (3, "obj")]


def test_a_contraction_is_written_as_a_multiword_token(model, tmp_path):
    lines = ["1-2 al _ _ _ _ _ _ _ _", "1 a a ADP _ _ 2 case _ _", "2 el el DET _ _ 0 root _ _"]
    (tmp_path / "in.conllu").write_text("\n".join(lines))
    run("parse", model, tmp_path / "in.conllu", "-o", tmp_path / "out.conllu")
    (sentence,) = read_treebank(tmp_path / "out.conllu")
    assert (sentence.words, [token.form for token in sentence.tokens]) == (("al",), ["a", "el"])


def test_a_treebanks_own_trees_can_give_the_costs(model, tmp_path):
    lines = ["1 the the DET _ _ 3 det _ _", "2 dog dog NOUN _ _ 3 dep _ _"]
    (tmp_path / "in.conllu").write_text("\n".join([*lines, "3 saw see VERB _ _ 0 root _ _"]))
    for flags, integration in [([], [0, 0, 0]), (["--gold-trees"], [0, 0, 1])]:
        run("parse", model, tmp_path / "in.conllu", "-o", tmp_path / "out.csv", *flags)
        assert pd.read_csv(tmp_path / "out.csv")["integration"].tolist() == integration


def test_an_output_never_replaces_an_input(model, tmp_path):
    treebank = tmp_path / "bank" / "in.conllu"
    treebank.parent.mkdir()
    treebank.write_text(content := "1 a a X _ _ 0 root _ _\n")
    for command in (["parse", model], ["train"]):
        for given in (treebank, treebank.parent):
            assert "Choose another" in str(run(*command, given, "-o", treebank).exception)
    assert treebank.read_text() == content
