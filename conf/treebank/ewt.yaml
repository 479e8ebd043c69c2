# The English Web Treebank of Universal Dependencies.
name: ewt
train: data/ud-english-ewt/en_ewt-ud-train.conllu
test: data/ud-english-ewt/en_ewt-ud-test.conllu
withhold: []
similarity: 0.75
