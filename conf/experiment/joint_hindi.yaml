# @package _global_
# The predictors of both papers, ranked on the Hindi eye-tracking corpus.
defaults:
  - override /corpus: [hindi]
  - override /parser: [paper, incremental, generative]
  - override /lm: [mbert]
  - override /analysis: [hindi_joint]

name: joint study
corpus:
  hindi:
    controls:
      language: hi
beam:
  k: [10]
plan:
  parsed: [hindi]
  scored: [hindi]
