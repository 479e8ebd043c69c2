# The rich feature set of Agrawal, Agarwal and Husain (2017, appendix), on gold annotation.
annotation: gold
feats_left_out: [gen, num, pers, Gender, Number, Person]
templates:
  - s0.feats.*
  - b0.feats.*
  - s0.form
  - b0.form
  - s0.pos
  - b0.pos
  - s0.feats.chunkId
  - b0.feats.chunkId
  - s1.pos
  - s0-1.pos
  - head(s0).pos
  - ldep(b0).pos
  - s0.cpos
  - b0.cpos
  - ldep(b0).cpos
  - ldep(b0).form
  - s0.lemma
  - b0.lemma
  - s0.feats.chunkId b0.feats.chunkId
  - s0.cpos b0.cpos
  - s0.pos b0.pos
  # Only in a labelled parser, which the paper leaves to future work.
  - s0.label
  - ldep(s0).label
  - rdep(s0).label
  - ldep(b0).label
  - ldep2(b0).label
