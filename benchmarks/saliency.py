"""Saliency beside Captum's, with each sentence's masks in one batch, on GECO sentences.

    python -m benchmarks.saliency [--sentences 20]

A rate is masked copies times their length, per second of processor time on one thread. Loading and
one warm-up sentence are not timed. Each side is timed in turn on the same sentences. Captum runs in
float32; readlab also in bfloat16, where the processor has it.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from captum.attr import Saliency as CaptumSaliency

from readlab.corpus.named import read_corpus
from readlab.errors import ReadlabError
from readlab.lm.alignment import encode
from readlab.lm.loading import load_language_model
from readlab.lm.saliency import Saliency
from readlab.lm.settings import Method

MODELS = [
    "google-bert/bert-base-uncased",
    "distilbert/distilbert-base-uncased",
    "albert/albert-base-v2",
]


def captum_scorer(model):
    """Captum at its best: frozen weights, and gradients for embeddings, not one-hot vectors."""
    table = model.network.get_input_embeddings().weight
    gram = (table.T @ table).double()

    def logits(embedded, positions):
        return model.network(inputs_embeds=embedded).logits[range(len(positions)), positions]

    def score(sentence):
        own, ids = torch.from_numpy(sentence.own), torch.from_numpy(sentence.ids)
        copies = ids.repeat(len(own), 1)
        copies[range(len(own)), own] = model.tokenizer.mask_token_id
        gradient = CaptumSaliency(logits).attribute(
            table[copies].requires_grad_(), ids[own], abs=False, additional_forward_args=own
        )
        norms = (gradient.double() @ gram * gradient).sum(-1).sqrt()
        return (norms / norms.amax(-1, keepdim=True)).sum(0).numpy()

    return lambda sentences: [score(sentence) for sentence in sentences]


def readlab_scorer(model):
    saliency = Saliency(model, Method())
    return lambda sentences: [scores for _, scores in sorted(saliency.of(sentences))]


def timed(scorer, sentences):
    scorer(sentences[:1])
    start = time.process_time()
    scores = np.concatenate(scorer(sentences))
    units = sum(len(sentence.own) * len(sentence.ids) for sentence in sentences)
    return units / (time.process_time() - start), scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=20)
    options = parser.parse_args()
    torch.set_num_threads(1)
    words = read_corpus("geco", Path("data/geco-zuco")).words
    texts = words.groupby("sentence_id")["word"].agg(list).sample(options.sentences, random_state=1)
    precisions = ["float32", *["bfloat16"] * torch.cpu._is_avx512_bf16_supported()]
    print("| model | precision | Captum | readlab | ratio | largest relative difference |")
    for name in MODELS:
        model = load_language_model(name)
        sentences = encode(model, texts.tolist())
        theirs, expected = timed(captum_scorer(model), sentences)
        for precision in precisions:
            model = load_language_model(name, precision=precision)
            try:
                ours, found = timed(readlab_scorer(model), sentences)
            except ReadlabError:
                print(f"| {name} | {precision} | {theirs:.0f} | refused | | |", flush=True)
                continue
            rates = f"{theirs:.0f} | {ours:.0f} | {ours / theirs:.2f}"
            difference = np.abs(found / expected - 1).max()
            print(f"| {name} | {precision} | {rates} | {difference:.0e} |", flush=True)


if __name__ == "__main__":
    main()
