"""Surprisal beside minicons', with GPT-2 in float32, on ZuCo's sentences or GECO's running text.

    python -m benchmarks.surprisal sentences|text|agreement [--size N] [--seed N]

A rate is words per second of processor time on one thread, without loading and a warm-up. Both
sides correct for word boundaries. minicons gets sentences sorted by length, at each of --batches.
It has no windows, so it gets texts that just fill GPT-2's. The ceiling is the rate at which the
matrix products alone would take every token through the weights.
"""

import argparse
import math
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from minicons.scorer import IncrementalLMScorer

from readlab.corpus.named import read_corpus
from readlab.corpus.treebank import read_treebank
from readlab.lm.layers import Linear
from readlab.lm.loading import load_language_model
from readlab.lm.settings import SurprisalMethod
from readlab.lm.surprisal import Surprisal

MODEL = "openai-community/gpt2"


def sample(kind, size, seed, tokenizer):
    words = read_corpus("zuco" if kind == "sentences" else "geco", Path("data/geco-zuco")).words
    if kind == "sentences":
        sentences = words.groupby("sentence_id")["word"].agg(" ".join).drop_duplicates()
        short = sentences[sentences.str.count(" ") < 15]
        return short.sample(size or 100, random_state=seed).tolist()
    texts = []
    for start in np.random.default_rng(seed).integers(len(words) - 1000, size=size or 2):
        ids = tokenizer.encode(" ".join(words["word"].iloc[start : start + 1000]))
        texts.append(tokenizer.decode(ids[:1023]).rsplit(maxsplit=1)[0])
    return texts


def minicons_scorer(peer, batch_size, correct=True):
    def score(texts):
        order = sorted(texts, key=lambda text: len(peer.tokenizer.encode(text)))
        by_text = {}
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            scores = peer.token_score(batch, surprisal=True, bow_correction=correct, bos_token=True)
            for text, tokens in zip(batch, scores, strict=True):
                word = np.cumsum([token.startswith("Ġ") for token, _ in tokens[1:]])
                by_text[text] = np.bincount(word, [nats for _, nats in tokens[1:]])
        return np.concatenate([by_text[text] for text in texts]) / math.log(2)

    return score


def readlab_scorer(model, **method):
    scorer = Surprisal(model, SurprisalMethod(**method))

    def score(texts):
        cells = " ".join(texts).split()
        rows = np.split(np.arange(len(cells)), np.cumsum([len(t.split()) for t in texts])[:-1])
        return scorer.columns(cells, np.ones(len(cells), bool), rows)["lm_surprisal"]

    return score


def timed(scorer, texts):
    scorer(["A warm-up."])
    start = time.process_time()
    scores = scorer(texts)
    return len(scores) / (time.process_time() - start), scores


def products_per_second():
    inputs, layer = torch.rand(512, 768), Linear(torch.nn.Linear(768, 3072), Linear.product)
    seconds = []
    for _ in range(20):
        start = time.process_time()
        layer(inputs)
        seconds.append(time.process_time() - start)
    return 512 * 768 * 3072 / min(seconds)


def agreement(peer, model, texts):
    """Differences in bits. minicons takes only a space for a word's end, not a line's or the
    text's end, and does not correct a first word's start."""
    theirs = minicons_scorer(peer, 8, correct=False)(texts)
    ours = readlab_scorer(model(), boundary_correction=False)(texts)
    print(f"plain sums differ by at most {np.abs(ours - theirs).max():.0e}")
    difference = np.abs(readlab_scorer(model())(texts) - minicons_scorer(peer, 8)(texts))
    ends = np.cumsum([len(text.split()) for text in texts])
    first, last = np.append(0, ends[:-1]), ends - 1
    places = {"first": difference[first], "last": difference[last]}
    for name, part in (places | {"inner": np.delete(difference, [*first, *last])}).items():
        print(f"corrected {name} words: median {np.median(part):.3f}, at most {part.max():.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["sentences", "text", "agreement"])
    parser.add_argument("--size", type=int, help="100 sentences, or 2 texts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batches", type=int, nargs="+", help="8 16 32, or 1 2 for texts")
    options = parser.parse_args()
    torch.set_num_threads(1)
    peer = IncrementalLMScorer(MODEL, "cpu")
    model = partial(load_language_model, MODEL, attention_weights=False)
    if options.kind == "agreement":
        treebank = read_treebank("data/ud-english-ewt/en_ewt-ud-test.conllu")
        texts = [" ".join(s.words) for s in treebank if 5 < len(s.words) < 16]
        texts = np.random.default_rng(options.seed).choice(texts, options.size or 30, False)
        return agreement(peer, model, texts.tolist())
    texts = sample(options.kind, options.size, options.seed, peer.tokenizer)
    words = sum(len(text.split()) for text in texts)
    tokens = sum(len(peer.tokenizer.encode(text)) + 1 for text in texts)
    print(f"{len(texts)} texts, {words} words, {tokens} tokens")
    best = 0
    for batch_size in options.batches or ([8, 16, 32] if options.kind == "sentences" else [1, 2]):
        rate, _ = timed(minicons_scorer(peer, batch_size), texts)
        best = max(best, rate)
        print(f"minicons, batches of {batch_size}: {rate:.0f} words/s")
    ours, _ = timed(readlab_scorer(model()), texts)
    print(f"readlab: {ours:.0f} words/s, {ours / best:.2f} times minicons' best")
    speed = products_per_second()
    weights = sum(w.numel() for n, w in peer.model.named_parameters() if "wpe" not in n)
    ceiling = speed / weights * words / tokens
    print(f"ceiling at {2e-9 * speed:.0f} GFLOP/s: {ceiling:.0f} words/s, {ceiling / best:.2f}")


if __name__ == "__main__":
    main()
