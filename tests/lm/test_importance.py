import ast
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

import readlab
from readlab.errors import ReadlabError
from readlab.lm import batching, layers, one_position, saliency
from readlab.lm.alignment import encode
from readlab.lm.loading import load_language_model
from tests.lm.conftest import NARROW, SIZES

SENTENCES = ["the old librarian's café", "a well-known old café", "the", "the café a old"]


def plain_autograd(folder, sentence, gradient="one_hot", masking="token", steps=3):
    """The definition: one prediction at a time, through the whole unchanged network."""
    model = load_language_model(folder)
    (encoded,) = encode(model, [sentence.split()])
    layer = model.network.get_input_embeddings()
    table = layer(torch.arange(len(layer.weight)))
    total = np.zeros(len(encoded.ids))
    for target in encoded.own:
        ids = torch.tensor(encoded.ids)
        if model.masked:
            own_word = encoded.word_of_token == encoded.word_of_token[target]
            ids[own_word if masking == "word" else target] = model.tokenizer.mask_token_id

        def logit(embedded, ids=ids, target=target):
            with layer.register_forward_hook(lambda *_: embedded[None].clone()):
                logits = model.network(ids[None]).logits[0]
            return logits[target if model.masked else target - 1, encoded.ids[target]]

        def slope(point, function=logit):
            return torch.autograd.grad(function(point.requires_grad_()), point)[0]

        if gradient == "one_hot":
            one_hot = torch.nn.functional.one_hot(ids, len(table)).float()
            vectors = slope(one_hot, lambda x, logit=logit: logit(x @ table))
        elif gradient == "integrated":
            vectors = table[ids] * sum(slope(table[ids] * (s + 0.5) / steps) for s in range(steps))
        else:
            vectors = slope(table[ids]) * (table[ids] if gradient == "times_input" else 1)
        norms = vectors.norm(dim=-1)
        total += (norms / norms.max()).numpy()
    return [total[encoded.word_of_token == word].sum() for word in range(encoded.n_words)]


@pytest.mark.parametrize("packed", [False, True], ids=["default product", "packed weights"])
def test_saliency_equals_plain_autograd(each_tiny, packed, monkeypatch, caplog):
    caplog.set_level("INFO")
    if packed and not torch.backends.mkldnn.is_available():
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.setattr(layers, "packing_pays", lambda _: packed)
    expected = [score for s in SENTENCES for score in plain_autograd(each_tiny, s)]
    found = readlab.importance(SENTENCES, each_tiny)["saliency"]
    assert found.tolist() == pytest.approx(expected, rel=1e-4)
    assert "shortcuts do not fit" not in caplog.text


@pytest.mark.parametrize(
    ("design", "sizes"),
    [("opt", {"ffn_dim": 24, "word_embed_proj_dim": 16}), ("falcon", {}), ("ctrl", {"dff": 24})],
)
def test_saliency_is_right_where_the_shortcuts_do_not_apply(causal, design, sizes):
    folder = causal(design=design, sizes=sizes)
    found = readlab.importance(SENTENCES[3], folder)["saliency"].tolist()
    assert found == pytest.approx(plain_autograd(folder, SENTENCES[3]), rel=1e-4)


@pytest.mark.parametrize("design", ["mamba", "rwkv"])
def test_a_model_without_attention_gives_saliency_alone(causal, design, caplog):
    folder = causal(design=design, sizes={"rescale_every": 1})
    scores = readlab.importance(SENTENCES[3], folder)
    expected = plain_autograd(folder, SENTENCES[3])
    assert scores["saliency"].tolist() == pytest.approx(expected, rel=1e-4)
    assert scores["attention"].isna().all()
    assert "has no attention" in caplog.text


def test_only_the_layers_with_attention_are_counted(causal):
    folder = causal(design="lfm2", sizes=NARROW | {"layer_types": ["conv", "full_attention"]})
    assert readlab.importance("the old", folder, attention_layer=1)["attention"].gt(0).all()
    with pytest.raises(ReadlabError, match="layers 1 to 1, and no layer 2"):
        readlab.importance("the old", folder, attention_layer=2)


def test_a_model_of_text_and_images_scores_as_its_text_part_does(causal, tmp_path):
    text_only = causal(design="gemma3_text", sizes=NARROW)
    part = transformers.AutoModelForCausalLM.from_pretrained(text_only)
    vision = {"hidden_size": 12, "intermediate_size": 8, "num_hidden_layers": 1, "image_size": 16}
    config = transformers.Gemma3Config(
        text_config=part.config, vision_config=vision, mm_tokens_per_image=1
    )
    whole = transformers.Gemma3ForConditionalGeneration(config)
    whole.model.language_model.load_state_dict(part.model.state_dict())
    whole.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(text_only).save_pretrained(tmp_path)
    scores = readlab.importance(SENTENCES[3], tmp_path)
    pd.testing.assert_frame_equal(scores, readlab.importance(SENTENCES[3], text_only), rtol=1e-4)
    expected = plain_autograd(text_only, SENTENCES[3])
    assert scores["saliency"].tolist() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("design", "sizes"),
    [
        ("deberta-v2", {"legacy": False}),
        ("esm", {}),
        ("modernbert", {"cls_token_id": 0}),
        ("fnet", {}),
    ],
)
def test_saliency_is_right_with_a_head_of_another_design(tiny, tmp_path, design, sizes):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny["bert"])
    tokenizer.save_pretrained(tmp_path)
    config = transformers.AutoConfig.for_model(
        design, vocab_size=len(tokenizer), intermediate_size=24, **SIZES, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
    found = readlab.importance(SENTENCES[3], tmp_path)["saliency"].tolist()
    assert found == pytest.approx(plain_autograd(tmp_path, SENTENCES[3]), rel=1e-4)


@pytest.mark.parametrize(
    "variant",
    [
        {"gradient": "embedding"},
        {"gradient": "times_input"},
        {"gradient": "integrated", "steps": 3},
        {"masking": "word"},
    ],
    ids=str,
)
def test_each_variant_equals_plain_autograd(tiny, variant):
    found = readlab.importance(SENTENCES[0], tiny["bert"], **variant)["saliency"].tolist()
    assert found == pytest.approx(plain_autograd(tiny["bert"], SENTENCES[0], **variant), rel=1e-4)
    assert found != pytest.approx(plain_autograd(tiny["bert"], SENTENCES[0]), rel=1e-3)


def test_the_last_layer_runs_on_one_position_but_for_its_keys_and_values(tiny):
    shortcut = one_position.OnePosition(load_language_model(tiny["bert"]).network)
    names = {layer: name for name, layer in shortcut._network.named_modules()}
    narrow = {names[layer].removeprefix("bert.encoder.layer.1.") for layer, _ in shortcut._narrow}
    assert narrow == {
        "attention.self.query",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    }


def test_bfloat16_stays_near_float32(tiny):
    exact, rough = (
        readlab.importance(SENTENCES, tiny["bert"], precision=precision)["saliency"]
        for precision in ("float32", "bfloat16")
    )
    assert 0 < (rough / exact - 1).abs().max() < 0.1


@pytest.mark.parametrize("layer", [1, 2, -1])
def test_attention_follows_its_definition(tiny, layer):
    model = load_language_model(tiny["bert"])
    batch = model.tokenizer("old a café", return_tensors="pt")
    weights = model.network(batch["input_ids"], output_attentions=True).attentions[layer != 1]
    by_token = weights[0].mean(0)[1:-1].sum(0).softmax(0).numpy()
    expected = [by_token[np.array(batch.word_ids()) == word].sum() for word in range(3)]
    found = readlab.importance("old a café", tiny["bert"], attention_layer=layer)["attention"]
    assert found.tolist() == pytest.approx(expected, rel=1e-5)


def test_scores_depend_on_neither_batches_nor_order_nor_neighbours(each_tiny, monkeypatch):
    together = readlab.importance(SENTENCES, each_tiny)
    monkeypatch.setattr(batching, "MEMORY_BYTES", 1)
    some = together[together["sentence_id"] > 1].sample(frac=1, random_state=0)
    with torch.no_grad():
        again = readlab.importance(some.drop(columns=["saliency", "attention"]), each_tiny)
    pd.testing.assert_frame_equal(again, some, rtol=1e-4)


def test_a_run_goes_on_from_its_checkpoint_but_never_from_other_scores(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "TOKENS_PER_THREAD", 10**6)
    expected = readlab.importance(SENTENCES, tiny["bert"])
    shares, calls = saliency.Saliency._shares, []

    def score(model, killed_after=None, **method):
        def counted(*arguments):
            if len(calls) == killed_after:
                raise KeyboardInterrupt
            calls.append(1)
            return shares(*arguments)

        calls.clear()
        monkeypatch.setattr(saliency.Saliency, "_shares", counted)
        return readlab.importance(SENTENCES, model, checkpoint=tmp_path / "checkpoint", **method)

    with pytest.raises(KeyboardInterrupt):
        score(tiny["bert"], killed_after=3)
    pd.testing.assert_frame_equal(score(tiny["bert"]), expected)
    assert len(calls) == 1
    score(tiny["bert"], masking="word")
    assert len(calls) == 4
    retrained = shutil.copytree(tiny["bert"], tmp_path / "retrained")
    config = transformers.AutoConfig.from_pretrained(retrained)
    transformers.BertForMaskedLM(config).save_pretrained(retrained)
    score(retrained)
    assert len(calls) == 4


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a " * 63, {}, "Sentence 1 has 65 tokens.*at most 64"),
        ("a", {"attention_layer": 3}, "no layer 3"),
        ("a", {"gradient": "onehot"}, "gradient: .*one_hot"),
        ("a", {"gradients": "one_hot"}, "no setting 'gradients'"),
        (" \n", {}, "no words"),
    ],
)
def test_bad_input_is_refused_with_the_cause(tiny, text, options, message):
    with pytest.raises(ReadlabError, match=message):
        readlab.importance(text, tiny["bert"], **options)


def test_robertas_window_is_two_short_of_its_positions(tiny):
    assert len(readlab.importance("a" + " a" * 59, tiny["roberta"])) == 60
    with pytest.raises(ReadlabError, match="at most 62"):
        readlab.importance("a" + " a" * 60, tiny["roberta"])


def test_a_model_without_its_prediction_head_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny["bert"], tmp_path / "headless")
    transformers.AutoModel.from_pretrained(folder).save_pretrained(folder)
    with pytest.raises(ReadlabError, match="would be random"):
        readlab.importance("a", folder)


def test_the_command_keeps_the_tables_order_and_columns(tiny, tmp_path, command):
    source = tmp_path / "words.csv"
    source.write_text("sentence_id;word_index;word;note\n7;2;old;x\n7;1;the;y\n")
    message, _ = command("importance", source, "--model", tiny["bert"], "-o", tmp_path / "out.tsv")
    table = readlab.read_table(tmp_path / "out.tsv")
    assert message is None
    assert table["note"].tolist() == ["x", "y"]
    assert table["saliency"][::-1].tolist() == pytest.approx(
        plain_autograd(tiny["bert"], "the old"), rel=1e-4
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.tsv", "words.csv"]


def test_the_command_does_not_write_over_its_input(tiny, tmp_path, command):
    source, text = tmp_path / "words.csv", "My study\nsentence_id;word_index;word\n1;1;the\n"
    source.write_text(text)
    message, _ = command("importance", source, "--model", tiny["bert"], "-o", source)
    assert "among the inputs" in message
    assert source.read_text() == text


@pytest.mark.parametrize(
    ("published", "model"),
    [("bert", "google-bert/bert-base-uncased"), ("distil", "distilbert/distilbert-base-uncased")],
)
def test_scores_equal_the_published_ones(corpora, published, model):
    sentences = (corpora / "geco-zuco/results/zuco_sentences.txt").read_text("utf-8").splitlines()
    found = readlab.importance(sentences[:2], model)
    for column in ("saliency", "attention"):
        lines = (corpora / f"geco-zuco/results/zuco_{published}_{column}.txt").read_text("utf-8")
        rows = [ast.literal_eval(line.split("\t")[1])[1:-1] for line in lines.splitlines()[:2]]
        assert found[column].tolist() == pytest.approx(rows[0] + rows[1], rel=1e-4)
