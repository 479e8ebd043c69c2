# The most accurate trees. It looks ahead, so its surprisal is not that of a reader.
extends: incremental
incremental: false
annotation: both
epochs: 3
templates:
  - b0+1.lower
  - b0.pos b0+1.pos b0+2.pos
  - b0.lower b0+1.lower
  - b0.pos b0+1.lower b0+2.lower
  - b0+1.pos b0+2.pos b0+3.pos
  - s0.pos b0.pos b0+1.pos
  - s0.pos b0.pos b0+1.lower
  - s0.lower b0.pos b0+1.pos
  - s0.pos b0.lower b0+1.pos
  - s0.pos b0.pos b0+1.pos b0+2.pos
  - s0.lemma b0+1.lemma
  - s0.pos s0+1.lower b0.pos b0+1.lower
  - s0.pos s0+1.lower b0.pos b0+1.pos b0+2.pos
  - s0.chunk b0.chunk b0+1.chunk
  - s0.chunk s0.feats.chunkType b0.chunk b0.feats.chunkType s0.distance
  - s0.feats.vib b0.feats.vib s0.pos b0.pos
  - s0.feats.vib b0.chunk b0.feats.chunkType s0.pos
  - s0.feats.vib b0.lemma
  - s0.lower b0.feats.vib b0.chunk
  - s0.chunk b0.feats.vib b0.pos
  - s0.feats.vib s0.pos b0.pos b0+1.pos b0.feats.chunkType
  - s0.pos s0+1.lower b0.pos b0.verbs_ahead
  - s0.pos b0.pos b0.after_verb b0.verbs_ahead
  - s0.pos s0+1.lower b0.pos b0.next_verb
  - s0.lower b0.pos b0.next_verb_tag
  - s0.pos b0.pos b0-1.after_verb b0.verbs_ahead
  - s0.pos s0+1.lower b0.chunk b0.next_verb_tag
  - s0.pos b0.lower b0.next_verb_tag b0.after_verb
  - s1.pos s0.pos b0.pos b0+1.pos s0.attached
  - s1.feats.vib s0.feats.vib b0.chunk b0.feats.chunkType
  - open(b0).feats.vib open(b0).pos b0.chunk b0.feats.chunkType b0.pos
  - open(b0).feats.vib b0.feats.vib b0.pos
  - open(b0).chunk open(b0).pos b0.pos b0+1.pos
  - open(b0).pos b0.pos b0.verbs_ahead b0.rooted b0.waiting
  - ldep(b0).feats.vib s0.feats.vib b0.chunk
  - ldep(s0).feats.vib s0.feats.vib s0.pos b0.pos
