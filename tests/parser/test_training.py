from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from readlab.corpus.treebank import read_treebank
from readlab.errors import ReadlabError
from readlab.parser.annotation import annotate
from readlab.parser.evaluation import evaluate
from readlab.parser.model.compiled.features import scratch_for
from readlab.parser.model.compiled.learning import derive
from readlab.parser.model.templates import compile_templates
from readlab.parser.predictors import parse, parse_trees
from readlab.parser.training import BUNDLED, train
from readlab.parser.training.maxent import fit_classes
from readlab.parser.training.trees import projective
from tests.parser import toy
from tests.parser.reference import LEFT_ARC, REDUCE, RIGHT_ARC


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    heads = {word: draw(st.sampled_from([0, *order[:i]])) for i, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


def crosses(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, start=1)]
    return any(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(arcs, 2))


@given(trees())
def test_lifting_gives_a_projective_tree_and_changes_no_other(heads):
    lifted = projective(heads)
    assert lifted.count(0) == 1 and not crosses(lifted)
    assert lifted == heads or crosses(heads) or heads.count(0) > 1


@given(trees())
def test_the_oracle_rebuilds_any_projective_tree(heads):
    gold, size = np.array(projective(heads)), len(heads)
    program = compile_templates(["bias"], [], incremental=False)
    keys, transitions = np.zeros((2 * size, 1), np.int64), np.zeros(2 * size, np.int64)
    tokens, bounds = np.zeros((size, 1), np.int64), np.array([0, size])
    arrays = tokens, bounds, gold, gold, False, keys, transitions
    stack, word, built = [0], 1, {}
    for transition in transitions[: derive(program, scratch_for(program), *arrays)]:
        if transition == LEFT_ARC:
            built[stack.pop()] = word
        elif transition == REDUCE:
            assert stack.pop() in built
        else:
            built |= {word: stack[-1]} if transition == RIGHT_ARC else {}
            stack, word = [*stack, word], word + 1
    assert built == dict(enumerate(gold, start=1))


def test_our_logistic_regression_agrees_with_scikit_learns():
    random = np.random.default_rng(0)
    features = random.integers(0, 4, (600, 3)) + 4 * np.arange(3)
    design = np.eye(12)[features].sum(axis=1)
    chances = softmax(design @ random.normal(0, 0.6, (12, 3)), axis=1)
    answers = np.array([random.choice(3, p=row) for row in chances])
    theirs = LogisticRegression(C=0.1, fit_intercept=False, tol=1e-8).fit(design, answers)
    ours = fit_classes(features + 1, answers, epochs=300, inverse_penalty=0.1)
    weights = np.zeros((12, 3))
    weights[np.repeat(ours.keys - 1, ours.counts), ours.classes] = ours.weights
    assert np.abs(softmax(design @ weights, axis=1) - theirs.predict_proba(design)).max() < 0.02


@pytest.mark.parametrize("features", BUNDLED)
def test_every_bundled_set_learns_the_toy_language(trained, held_out, features):
    scores = evaluate(trained(features), held_out, from_text=True)
    assert scores["uas"] > 85 and scores["tag_accuracy"] > 97 and "las" not in scores
    assert scores["tokens"] == sum(len(sentence.tokens) for sentence in held_out)


def test_a_labelled_parser_is_scored_on_heads_and_labels_together(trained, tmp_path):
    tree = toy.rows("the DET 2 / dog NOUN 3 / saw VERB 0 / a DET 3 / cat NOUN 3")
    for label in ("det", "obj", "root", "det", "obj"):
        tree = tree.replace("\tdep\t", f"\t{label}\t", 1)
    (tmp_path / "one.conllu").write_text(tree)
    scores = evaluate(trained("paper", True), tmp_path / "one.conllu", from_text=True)
    assert (scores["uas"], scores["las"]) == pytest.approx((80, 60))


def test_non_projective_arcs_are_learned(trained):
    model = trained("incremental")
    tokens = annotate(model, ["the dog found that slept."])
    assert parse_trees(model, tokens)["head"].tolist() == [2, 3, 0, 5, 2, 3]


def test_variants_add_what_they_name(trained):
    paper, gnp = (trained(name).parser.templates for name in ("paper", "gnp"))
    assert set(gnp) - set(paper) == {"s0.feats.Number", "b0.feats.Number"}
    quarters = trained("transitivity").lexicon.transitivity
    assert quarters["sleep"] == "0" and quarters["chase"] in "23"  # 4 in 5 have an object.


def test_the_guard_leaves_the_stimuli_out(toy_folder, caplog):
    treebank = read_treebank(toy_folder / "train.conllu")
    seen = treebank.sentences[7]
    with caplog.at_level("INFO"):
        provenance = train(treebank, "simple", stimuli=[" ".join(seen.words)]).provenance
    assert seen.id in provenance["left_out"]
    assert provenance["sentences"] == len(treebank) - len(provenance["left_out"])
    assert f"Left out {len(provenance['left_out'])} sentences" in caplog.text


@pytest.mark.parametrize("features", ["paper", "incremental", "generative"])
@pytest.mark.parametrize("trees", [["a X 0"], ["a X 2 / b Y 0", "NULL X 0 / a X 1"]])
def test_a_treebank_of_a_sentence_or_two_still_gives_a_model(tmp_path, features, trees):
    (tmp_path / "tiny.dat").write_text("".join(map(toy.rows, trees)))
    table = parse(train(tmp_path / "tiny.dat", features, labelled=True), ["a b c a b"], k=2)
    assert np.isfinite(table["surprisal"]).all()


def test_a_users_feature_set_extends_a_bundled_one(toy_folder, tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: simple\ntemplates: [ldep(b0)-1.suffix2 s0.lefts]")
    model = train(toy_folder / "train.conllu", tmp_path / "mine.yaml")
    assert model.parser.templates[-2:] == ["b0.pos s0.pos", "ldep(b0)-1.suffix2 s0.lefts"]
    assert model.provenance["features"] == "mine.yaml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("templates: [s0.lema]", "Did you mean 'lemma'"),
        ("templates: [b1.pos]", "Cannot read 'b1.pos'"),
        ("templates: [kid(s0).pos]", "no link 'kid'"),
        ("templates: [s0+1.label]", "takes no offset"),
        ("template: [s0.pos]", "Did you mean 'templates'"),
        ("templates: s0.pos", "must be a list"),
        ("templates: [s0.pos", "not valid YAML"),
        ("extends: mine.yaml", "extends itself"),
        ("extends: paper\nepochs: 0", "above 0"),
        ("extends: incremental\ntemplates: [b0+1.form]", "'b0\\+1.form' looks ahead"),
        ("extends: paper\nincremental: true", "gold looks ahead"),
        ("extends: incremental\ngenerative: true", "extends: generative"),
        ("extends: simple\ntemplates_left_out: [b0.pos s0.po]", "Did you mean 'b0.pos s0.pos'"),
        ("", "must hold settings"),
    ],
)
def test_a_faulty_feature_set_is_refused_with_its_file_and_cause(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(ReadlabError, match=rf"mine\.yaml.*{message}"):
        train("never read", tmp_path / "mine.yaml")
