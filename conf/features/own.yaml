# A feature set to edit: that of the paper, with the templates below. See the docs of the parser.
extends: paper
templates:
  - s0.lemma b0.lemma
  - s1.pos s0.pos b0.pos
