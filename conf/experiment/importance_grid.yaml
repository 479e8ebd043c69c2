# @package _global_
# Both papers, with both corpora and all three models of Hollenstein and Beinborn (2021).
defaults:
  - override /corpus: [hindi, relative_clauses, zuco, geco]
  - override /lm: [bert, distilbert, albert]
  - override /analysis: [hindi, relative_clauses, zuco, geco]

name: papers
