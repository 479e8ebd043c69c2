# What every study starts from. Set things in config.yaml, not here.
simulated: false
corpus: {}

# The predictors: parsers, language models, and norms or your own functions.
parser: {}
lm: {}
predictor: {}
# What the parsers share. One may name a `treebank` of its own.
treebank: null
beam:
  k: [10]
# The corpora that the parsers and the language models read, unless one names its own `corpora`.
plan:
  parsed: ${oc.dict.keys:corpus}
  scored: ${oc.dict.keys:corpus}

# The analyses of each corpus: for each predictor of a group in turn, or with all of them jointly.
analysis:
  parser: {}
  lm: {}
  predictor: {}
  joint: {}

# What dvc.yaml loops over, worked out from all the above.
jobs: ${readlab.jobs:}
