"""Tiny networks with random weights, and tokenizers of each kind, trained on the spot."""

import pytest
import tokenizers
import torch
import transformers
from tokenizers import models, normalizers, pre_tokenizers, processors, trainers

TEXT = "the old librarian's well-known café underestimated a [MASK] दिल्ली की लड़की"
SPECIAL = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 64,
    "initializer_range": 0.3,
    "pad_token_id": 1,
}
NARROW = {"intermediate_size": 24, "num_key_value_heads": 2, "head_dim": 8}
KINDS = {
    "bert": ("wordpiece", transformers.BertForMaskedLM, {"intermediate_size": 24}),
    "distilbert": ("wordpiece", transformers.DistilBertForMaskedLM, {"hidden_dim": 24}),
    "albert": ("unigram", transformers.AlbertForMaskedLM, {"embedding_size": 8}),
    "roberta": ("bpe", transformers.RobertaForMaskedLM, {"intermediate_size": 24}),
    "gpt2": ("bpe", transformers.GPT2LMHeadModel, {}),
}


def tokenizer(kind, masked):
    if kind == "wordpiece":
        backend = tokenizers.Tokenizer(models.WordPiece(unk_token="[UNK]"))
        backend.normalizer = normalizers.BertNormalizer(lowercase=True)
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(vocab_size=10, special_tokens=SPECIAL)
    elif kind == "unigram":
        backend = tokenizers.Tokenizer(models.Unigram())
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(special_tokens=SPECIAL, unk_token="[UNK]")
    else:
        backend = tokenizers.Tokenizer(models.BPE())
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            vocab_size=310, special_tokens=SPECIAL, initial_alphabet=alphabet
        )
    backend.train_from_iterator([TEXT], trainer)
    if masked:
        backend.post_processor = processors.TemplateProcessing(
            "[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
        )
    names = ["bos_token", "pad_token", "sep_token", "unk_token", "mask_token"]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, **dict(zip(names, SPECIAL, strict=True))
    )


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Each kind of model's folder."""
    folders = {}
    for name, (kind, network, sizes) in KINDS.items():
        folders[name] = folder = tmp_path_factory.mktemp(name)
        trained = tokenizer(kind, masked=name != "gpt2")
        trained.save_pretrained(folder)
        torch.manual_seed(0)
        config = network.config_class(vocab_size=len(trained), **SIZES, **sizes)
        network(config).save_pretrained(folder)
    return folders


@pytest.fixture(scope="session")
def causal(tmp_path_factory):
    """Makes the folder of a tiny left-to-right model. `kind` names a tokenizer or is one,
    `template` has the special tokens that it adds, and `names` says which are special."""

    def make(kind="bpe", design="gpt2", template=None, spare=0, sizes=None, **names):
        trained = tokenizer(kind, masked=False) if isinstance(kind, str) else kind
        if template:
            trained.backend_tokenizer.post_processor = processors.TemplateProcessing(
                template, special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
            )
        for name, token in ({"eos_token": "[SEP]"} | names).items():
            setattr(trained, name, token)
        folder = tmp_path_factory.mktemp(design)
        trained.save_pretrained(folder)
        config = transformers.AutoConfig.for_model(
            design,
            vocab_size=len(trained) + spare,
            bos_token_id=0,
            eos_token_id=trained.eos_token_id,
            **SIZES | (sizes or {}),
        )
        torch.manual_seed(0)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(params=KINDS)
def each_tiny(request, tiny):
    return tiny[request.param]
