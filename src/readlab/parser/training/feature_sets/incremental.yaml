# Nothing about a word depends on a later word, in the tagger or the parser.
# Many conjunctions follow Zhang and Nivre (2011). Offsets from s0 stop at the current word.
incremental: true
annotation: tagged
learner: beam
nonprojective: true
templates:
  # The current word.
  - b0.lower
  - b0.pos
  - b0.lemma
  - b0.lower b0.pos
  - b0.pos b0-1.pos b0-2.pos
  - b0.pos b0-1.lower
  - b0.lower b0-1.pos
  - b0.lower b0-1.lower
  # The stack's top, alone and with the current word.
  - s0.lower
  - s0.pos
  - s0.lower s0.pos
  - s0.pos b0.pos
  - s0.cpos b0.cpos s0.distance
  - s0.cpos b0.cpos s0.feats.Number b0.feats.Number
  - s0.lower b0.lower
  - s0.lemma b0.lemma
  - s0.lower b0.pos
  - s0.pos b0.lower
  - s0.pos b0.usual_tags
  - s0.usual_tags b0.usual_tags
  - s0.pos b0.pos b0.suffix2
  - s0.pos s0.suffix2 b0.pos
  - s0.pos s0.shape b0.pos b0.shape
  - s0.chunk b0.chunk s0.pos b0.pos
  - s0.pos b0.pos s0.feats.case b0.feats.case
  - s0.pos b0.pos s0.feats.tam b0.feats.tam
  - s0.pos b0.pos s0.feats.VerbForm b0.feats.VerbForm
  - s0.pos b0.pos s0.distance
  - s0.lower s0.distance
  - b0.lower s0.distance
  - s0.pos b0.pos s0.verbs_between s0.punctuation_between
  - s0.pos s0+1.pos b0.pos
  - s0.pos s0+1.lower b0.pos
  - s0.pos s0+1.lower b0.lower
  - s0.pos s0+1.lower s0+2.lower b0.pos
  - s0.lemma s0+1.lower b0.pos
  - s0+1.lower b0.lemma b0.pos
  - s0-1.pos s0.pos b0.pos
  - s0-1.lower s0.pos b0.pos
  - s0.pos b0-1.pos b0.pos
  - s0.pos b0-1.lower b0.pos
  - s0.pos s0+1.pos b0-1.pos b0.pos
  - s0.pos s0+1.lower b0-1.lower b0.lemma
  # The rest of the stack.
  - s0.pos b0.pos s0.attached
  - s0.lower b0.pos s0.attached
  - s0.pos b0.lower s0.attached
  - s0.pos b0.pos b0.waiting b0.rooted
  - b0.lower b0.waiting b0.rooted
  - s1.pos s0.pos b0.pos s0.attached
  - s1.cpos s0.cpos b0.cpos s0.attached
  - s1.lower s0.pos b0.pos s0.attached
  - s1.pos s0.lower b0.pos s0.attached
  - s1.pos s0.pos b0.lower s0.attached
  - s1.pos s0.lower b0.lemma
  - s1.lemma s0.lower b0.pos
  - s1.lemma b0.lemma s0.attached
  - s1.lower s0.lower s0.attached
  - s1.pos s1+1.lower s0.pos b0.pos
  - s1.pos s1+1.lower s0.lemma s0.attached
  - s1.pos s1.attached s0.pos s0.attached b0.pos
  - s2.pos s1.pos s0.pos b0.pos
  - s2.lower s1.pos s0.pos s1.attached s0.attached
  - s1.pos s1.distance b0.pos
  - open(b0).pos b0.pos s0.pos open(b0).attached
  - open(b0).pos open(b0)+1.lower b0.pos
  - open(b0).lower b0.pos open(b0).attached
  - open(b0).pos b0.lower open(b0).attached
  - open(b0).pos open(b0).feats.tam open(b0).attached b0.lower
  - open(open(b0)).pos open(b0).pos b0.pos
  - open(open(b0)).pos open(open(b0))+1.lower open(b0).pos b0.lower
  # Dependents so far.
  - s0.pos s0.lefts b0.pos
  - s0.pos s0.rights b0.pos
  - s0.lemma s0.lefts
  - s0.pos b0.pos b0.lefts
  - b0.lemma b0.lefts s0.pos
  - ldep(b0).pos s0.pos b0.pos
  - ldep(b0).lower b0.pos
  - ldep(b0).lower s0.lower
  - ldep(b0).pos ldep2(b0).pos b0.pos
  - ldep(b0).pos rdep(ldep(b0)).lower s0.pos rdep(s0).lower b0.pos
  - ldep(s0).pos s0.pos b0.pos
  - ldep(s0).lower s0.pos b0.pos
  - ldep(s0).pos s0.pos b0.lower
  - ldep(s0).pos ldep(s0)+1.lower s0.pos b0.pos
  - ldep(s0).pos ldep(s0)+1.lower s0.lemma b0.lower
  - ldep(s0).pos ldep2(s0).pos s0.pos
  - ldep(s0).lower s0.lower
  - rdep(s0).pos s0.pos b0.pos
  - rdep(s0).lower s0.pos b0.pos
  - rdep(s0).lower s0.pos b0.lemma
  - rdep(s0).lower rdep2(s0).lower s0.pos b0.pos
  - ldep(s1).pos ldep(s1)+1.lower s1.pos s0.lower b0.pos
  - ldep(s1).lower s1.pos s0.pos b0.pos
  - rdep(s1).lower s1.pos s0.pos b0.pos
  # Only in a labelled parser.
  - s0.label s0.pos b0.pos
  - s0.label s1.label b0.pos
  - ldep(s0).label rdep(s0).label s0.pos b0.pos
  - ldep(b0).label ldep2(b0).label s0.pos b0.pos
  - ldep(b0).label b0.lemma rdep(s0).lower
