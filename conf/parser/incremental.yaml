# Nothing about a word depends on a later word, so it takes no annotation from the treebank.
incremental:
  features: incremental
  labelled: false
  from_text: true
