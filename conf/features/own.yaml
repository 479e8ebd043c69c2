# Templates for `parser=[own]`: the paper's, and those below. docs/parser.md has the notation.
extends: paper
templates:
  - s0.lemma b0.lemma
  - s1.pos s0.pos b0.pos
