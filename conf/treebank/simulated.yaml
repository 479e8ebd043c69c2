# Toy sentences from a small grammar, for the demo.
name: simulated
train: data/simulated/treebank/train.conllu
test: data/simulated/treebank/test.conllu
withhold: []
similarity: 0.75
