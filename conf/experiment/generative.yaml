# @package _global_
# The Hindi paper's models and its relative clauses, with a surprisal that is a probability.
defaults:
  - override /corpus: [hindi, relative_clauses]
  - override /parser: [generative]
  - override /lm: []
  - override /analysis: [hindi, relative_clauses]

name: generative parser
beam:
  k: [10, 100]
