# What every study starts from. Set things in config.yaml, not here.
simulated: false
corpus: {}
treebank: null
parser: {}
beam:
  k: [10]
lm: {}
# The analyses of each corpus: with one parser's predictors, one language model's, or all of them.
analysis:
  parser: {}
  lm: {}
  joint: {}

# What dvc.yaml loops over.
plan:
  parsers: ${oc.dict.keys:parser}
  lms: ${oc.dict.keys:lm}
  parsed: ${oc.dict.keys:corpus}
  scored: ${oc.dict.keys:corpus}
  fitted: ${oc.dict.keys:analysis.parser}
  correlated: ${oc.dict.keys:analysis.lm}
  joined: ${oc.dict.keys:analysis.joint}
