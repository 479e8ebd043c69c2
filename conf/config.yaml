# The source of params.yaml. After an edit here, type `readlab run`.
defaults:
  - base
  - _self_
  - corpus: [hindi, relative_clauses, zuco]
  - treebank: hdtb
  - parser: [paper, simple]
  - lm: [bert]
  - analysis: [hindi, relative_clauses, zuco]
  - experiment: papers

beam:
  k: [1, 2, 3, 4, 5, 10, 15, 20, 25]
  unit: bits
  # ACT-R's constants, as in the program of Agrawal et al. (2017). Times are in ms.
  retrieval:
    latency_factor: 14.0
    decay: 0.5
    max_association: 1.5
    production_time: 50.0
    reading_time: 1.0
    aggregate: max # over the beam: max, mean (by probability) or best

# The corpora are in two languages, so a model reads only those that it is analysed on.
plan:
  parsed: ${oc.dict.keys:analysis.parser}
  scored: ${oc.dict.keys:analysis.lm}
