# The paper's features with verbs' transitivity and further left dependents.
extends: paper
templates:
  - s0.transitivity
  - b0.transitivity
  - b0.transitivity b0.lefts
  - ldep2(b0).pos
  - ldep2(b0).form
  - ldep(s0).pos
  - ldep2(s0).pos
