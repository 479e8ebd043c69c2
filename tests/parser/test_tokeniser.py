"""Splits that carry over to unseen words, and scores that do not hide the tokeniser's errors."""

import itertools

import pytest

from readlab.corpus.treebank import read_treebank
from readlab.parser.annotation import annotate
from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.parser.training import train
from readlab.parser.training.tokeniser import train_tokeniser

STEMS = ["".join(letters) for letters in itertools.product("bdkm", "aiu", "nrs")]


def write(folder, sentences):
    """CoNLL-U from sentences whose words are `form`, `form+form` or `word=form+form`."""
    lines = []
    for sentence in sentences:
        number = 1
        for word in sentence.split():
            shown, _, tokens = word.rpartition("=")
            forms = tokens.split("+")
            if len(forms) > 1:
                span = f"{number}-{number + len(forms) - 1}"
                lines.append(f"{span}\t{shown or ''.join(forms)}" + "\t_" * 8)
            for form in forms:
                lines.append(f"{number}\t{form}\t_\tX\t_\t_\t{number - 1}\tdep\t_\t_")
                number += 1
        lines.append("")
    (folder / "bank.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return read_treebank(folder / "bank.conllu")


@pytest.mark.parametrize(
    ("pattern", "word", "tokens"),
    [
        ("l'+a{}", "l'otarie.", "l' otarie ."),
        ("l'+a{}", "l’", "l'"),
        ("l'+a{}", "«Lorsqu'il", "« Lorsqu' il"),
        ("l'+a{} aujourd'hui", "Aujourd'hui", "Aujourd'hui"),
        ("l'+a{} au=à+le", "qu'au", "qu' à le"),
        ("l'+a{} au=à+le", "Au", "À le"),
        ("dell'a{0}=di+l'+a{0}", "Dell'oro", "Di l' oro"),
        ("{0}+-il {0}-x", "dort-il?", "dort -il ?"),
        ("ה+{}", "החתול.", "ה חתול ."),
        ("{0}ar+lo {0}lo", "tomarlo", "tomar lo"),
        ("{0}ar+lo {0}lo", "pueblo", "pueblo"),
        ("{0}ándose={0}ando+se", "lavándose", "lavando se"),
        ("am 3. {}+!+!", "(27.", "( 27."),
        ("am 3. {}+!+!", "ja!!!", "ja ! ! !"),
    ],
)
def test_a_split_carries_over_to_unseen_words(tmp_path, pattern, word, tokens):
    tokeniser = train_tokeniser(write(tmp_path, map(pattern.format, STEMS)))
    assert tokeniser.split(word) == tokens.split()


def test_the_word_before_decides_an_ambiguous_split(tmp_path):
    model = train(write(tmp_path, ["voit des chats", "chef des=de+les chats"] * 10))
    forms = annotate(model, ["voit des chats", "le chef des chats"])["form"]
    assert " ".join(forms) == "voit des chats le chef de les chats"


def test_scores_from_text_count_wrong_tokens(tmp_path):
    model = train(write(tmp_path, ["a b+. c d"] * 5), "simple")
    treebank = write(tmp_path, ["a b+. c+d"])
    scores = evaluate(model, treebank, from_text=True)
    # Of its four tokens and the treebank's five, three are the same.
    assert [scores["token_f1"], scores["uas"]] == pytest.approx([100 * 2 * 3 / (4 + 5)] * 2)
    assert evaluate(model, treebank, from_text=True, gold_tokens=True)["uas"] == 100


def test_a_model_that_splits_badly_says_so_whenever_it_is_used(tmp_path, caplog, trained):
    treebank = write(tmp_path, [f"{a}x{b}={b}+{a}" for a in STEMS[:10] for b in STEMS[10:20]])
    train(treebank).save(tmp_path / "bad.model")
    model = load_model(tmp_path / "bad.model")
    annotate(model, ["ban"])
    evaluate(model, treebank)
    assert caplog.text.count("badly: token F1 is 0.0%") == 3
    assert trained("generative").tokeniser.f1 == 100 and not trained("generative").tokeniser.warning


def test_scores_on_the_training_sentences_come_with_a_warning(trained, toy_folder, caplog):
    evaluate(trained("generative"), toy_folder, k=1)
    assert "too high" not in caplog.text
    evaluate(trained("generative"), toy_folder / "train.conllu", k=1)
    assert "trained on 100% of these sentences" in caplog.text
