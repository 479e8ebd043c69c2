# @package _global_
# What `make demo` runs, in a project of its own.
defaults:
  - override /corpus: [simulated]
  - override /treebank: simulated
  - override /parser: [paper, simple]
  - override /lm: [toy]
  - override /analysis: [simulated]

name: demo on simulated data
simulated: true
beam:
  k: [1, 3, 10]
