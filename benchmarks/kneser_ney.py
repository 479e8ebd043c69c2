"""Perplexity of a generative parser beside an interpolated, modified Kneser-Ney trigram's.

    python -m benchmarks.kneser_ney TRAINING TESTING MODEL [--without GLOB]...

The trigram (Chen and Goodman 1998) has the parser's training text and vocabulary. Both pay for each
token and each sentence's end, and for an unknown word as its class. A word seen once is counted as
its class, of which it then gets a fixed share, as in the parser. Only the parser pays for capitals,
which favours the trigram.
"""

import argparse
import math
from collections import Counter, defaultdict
from fnmatch import fnmatchcase

from readlab.corpus.treebank import read_treebank
from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.parser.model.vocabulary import UNKNOWN, class_of, spelling

EDGE = ""


class Trigram:
    def __init__(self, sentences, vocabulary_size):
        self.uniform = 1 / vocabulary_size
        grams = Counter(gram for sentence in sentences for gram in trigrams(sentence))
        # A lower order counts the different words that come before, except at a sentence's start.
        bigrams = Counter()
        for gram, count in grams.items():
            bigrams[gram[1:]] += count if gram[1] == EDGE else 1
        self.orders = []
        for counts in (Counter(gram[1:] for gram in bigrams), bigrams, grams):
            n = Counter(counts.values())
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [0, *(c - (c + 1) * y * n[c + 1] / n[c] for c in (1, 2, 3))]
            totals, freed = Counter(), defaultdict(float)
            for gram, count in counts.items():
                totals[gram[:-1]] += count
                freed[gram[:-1]] += discounts[min(count, 3)]
            self.orders.append((counts, discounts, totals, freed))

    def chance(self, gram):
        chance = self.uniform
        for size, (counts, discounts, totals, freed) in enumerate(self.orders, start=1):
            count, context = counts[gram[-size:]], gram[-size:-1]
            if totals[context]:
                kept = count - discounts[min(count, 3)]
                chance = (kept + freed[context] * chance) / totals[context]
        return chance


def trigrams(sentence):
    padded = [EDGE, EDGE, *sentence, EDGE]
    return zip(padded, padded[1:], padded[2:], strict=False)


def trigram_perplexity(training, testing, symbols):
    train, test = (
        [[spelling(t.form) for t in s.tokens] for s in own] for own in (training, testing)
    )
    counts = Counter(word for sentence in train for word in sentence)
    classes = {symbol for symbol in symbols if symbol.startswith(UNKNOWN)}
    once = Counter(class_of(word, classes) for word, count in counts.items() if count == 1)
    # By Good and Turing, words seen once recur this often for each word that is new.
    recurring = 2 * sum(count == 2 for count in counts.values()) / once.total()

    def coded(sentence):
        return [word if counts[word] > 1 else class_of(word, classes) for word in sentence]

    def share(word):
        if counts[word] > 1:
            return 1
        return (recurring / once[class_of(word, classes)] if counts[word] else 1) / (1 + recurring)

    known = {word for word, count in counts.items() if count > 1} | classes | {EDGE}
    model = Trigram(map(coded, train), len(known))
    assert math.isclose(sum(model.chance((EDGE, coded(train[0])[0], word)) for word in known), 1)
    nats = [-math.log(model.chance(gram)) for own in test for gram in trigrams(coded(own))]
    shares = sum(-math.log(share(word)) for sentence in test for word in sentence)
    return math.exp((sum(nats) + shares) / len(nats))


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("training")
    options.add_argument("testing")
    options.add_argument("model")
    options.add_argument("--without", action="append", default=[], help="documents to leave out")
    args = options.parse_args()

    training, testing = (read_treebank(path).visible() for path in (args.training, args.testing))
    training = training.without(
        s.id for s in training if any(fnmatchcase(s.document, glob) for glob in args.without)
    )
    model = load_model(args.model)
    symbols = model.parser.words.vocabulary.symbols
    print(f"Kneser-Ney trigram: perplexity {trigram_perplexity(training, testing, symbols):.1f}")
    for k in (1, 10, 100):
        scores = evaluate(model, testing, k)
        print(f"k = {k}: perplexity {scores['perplexity']:.1f}, UAS {scores['uas']:.2f}")


if __name__ == "__main__":
    main()
