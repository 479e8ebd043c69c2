# @package _global_
# The predictors of both papers, and GPT-2's surprisal, ranked on ZuCo's per-reader times.
defaults:
  - override /corpus: [zuco]
  - override /treebank: ewt
  - override /parser: [incremental, generative]
  - override /lm: [gpt2, bert]
  - override /analysis: [zuco_joint]

name: joint study
corpus:
  zuco:
    controls:
      language: en
      counts_from: data/ud-english-ewt/en_ewt-ud-train.conllu
    exclude:
      edges: true
# ZuCo's files are lower-cased, and keep punctuation apart from the words.
treebank:
  lowercase: true
parser:
  incremental:
    text: punctuated
  generative:
    text: punctuated
lm:
  gpt2:
    text: punctuated
beam:
  k: [10]
plan:
  parsed: [zuco]
  scored: [zuco]
