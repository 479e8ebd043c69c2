# @package _global_
# The Hindi paper's headline, under every defensible choice.
defaults:
  - override /corpus: [hindi]
  - override /parser: [paper, simple, gnp, transitivity, best, incremental]
  - override /lm: []
  - override /analysis: [hindi_robustness]

name: robustness
plan:
  parsed: [hindi]
