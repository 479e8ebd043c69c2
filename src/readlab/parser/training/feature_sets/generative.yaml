# The parser predicts each word from its state, so surprisal is minus the log of a probability.
# The `next_` templates are read before the next word is seen, when s0 is the last word and s1 is
# its head or the word that it was pushed on.
extends: incremental
generative: true
learner: oracle
morphology: [Case, Gender, Number, Person, VerbForm, gen, num, pers]
epochs: 5
dropout: 0.3
# These take a fifth of the time, and add nothing once words are predicted.
templates_left_out:
  - s0.pos s0+1.pos b0.pos
  - s0.pos s0+1.lower s0+2.lower b0.pos
  - s0.pos b0-1.pos b0.pos
  - s0.pos s0+1.pos b0-1.pos b0.pos
  - open(open(b0)).pos open(open(b0))+1.lower open(b0).pos b0.lower
  - ldep(b0).pos rdep(ldep(b0)).lower s0.pos rdep(s0).lower b0.pos
  - ldep(s0).pos ldep(s0)+1.lower s0.pos b0.pos
  - ldep(s0).pos ldep(s0)+1.lower s0.lemma b0.lower
  - rdep(s0).lower rdep2(s0).lower s0.pos b0.pos
  - ldep(s1).pos ldep(s1)+1.lower s1.pos s0.lower b0.pos
  - ldep(s1).lower s1.pos s0.pos b0.pos
  - rdep(s1).lower s1.pos s0.pos b0.pos
# Coarser than most that it inherits, so that they carry over to rare constructions.
templates:
  - ldep(b0).pos s0.cpos s0.attached
  - ldep(b0).lower s0.attached b0.cpos
  - ldep(s0).pos s0.attached b0.cpos
  - ldep(s0).lower s0.attached s0.cpos
  - s0.cpos s0.attached b0.cpos b0.rooted
  - ldep(b0).cpos ldep2(b0).cpos s0.cpos b0.cpos s0.attached
  - s0.lemma s0.attached b0.cpos ldep(b0).cpos
  - open(b0).cpos open(b0).attached ldep(open(b0)).pos b0.cpos s0.attached
  - s0.cpos rdep(s0).cpos b0.cpos ldep(b0).cpos
  - s1.cpos s1.attached s0.attached b0.cpos b0.rooted
  - s0.lemma s0.attached b0.cpos rdep(s0).cpos
  - s0.lemma b0.cpos b0.lefts
  - ldep(b0).lower s0.lemma b0.cpos
  - s0.cpos s0.attached ldep(s0).lower ldep(b0).lower
  - s0.cpos s0.attached b0.cpos s0.verbs_between s0.punctuation_between ldep(b0).cpos
  - s0.cpos s0.attached ldep(s0).cpos s1.cpos b0.cpos ldep(b0).cpos
next_tag_templates:
  # The last words, whatever their structure.
  - s0.lower s0.pos
  - s0.pos b0-2.pos
  - s0.pos b0-2.pos b0-3.pos
  - s0.pos b0-2.lower
  - s0.lower b0-2.pos
  - s0.lower b0-2.lower
  - s0.pos s0.shape
  - s0.pos s0.suffix2
  # The last word's place in the tree.
  - s0.pos s0.attached
  - s0.lower s0.attached
  - s0.pos s0.attached s1.pos
  - s0.pos s0.attached s1.lower
  - s0.lower s0.attached s1.pos
  - s0.pos s0.attached ldep(s0).pos
  - s0.pos s0.attached ldep(s0).lower
  - s0.pos s0.attached ldep(s0).pos ldep2(s0).pos
  - s0.pos s0.attached s1.pos s1.attached
  - s0.pos s0.attached s1.pos rdep(s1).pos
  - s0.pos s0.attached s1.pos ldep(s1).pos
  - s0.pos s0.attached s1.pos s1.attached s2.pos s2.attached
  # What is still open.
  - b0.waiting b0.rooted
  - s0.pos s0.attached b0.waiting b0.rooted
  - open(b0).pos open(b0).attached
  - open(b0).lower open(b0).attached s0.attached
  - open(b0).pos open(b0).attached s0.pos s0.attached
  - open(b0).pos open(b0).attached ldep(open(b0)).pos s0.cpos
  - open(b0).pos open(b0).attached ldep(open(b0)).lower
  - open(b0).pos open(b0).attached open(b0).distance
  - open(b0).pos open(b0).attached open(open(b0)).pos open(open(b0)).attached
  - open(open(b0)).lower open(open(b0)).attached open(b0).cpos
  - open(b0).pos open(open(b0)).pos open(open(open(b0))).pos b0.rooted
  # The same, more coarsely.
  - s0.cpos s0.attached s1.lemma
  - s0.cpos s0.attached s1.cpos s1.attached b0.rooted
  - s0.cpos s0.attached ldep(s0).cpos s1.cpos
  - open(b0).cpos open(b0).attached ldep(open(b0)).cpos open(b0).verbs_between b0.rooted
  - s0.attached s0.cpos open(b0).cpos open(b0).attached open(open(b0)).cpos open(open(b0)).attached
  # Only in a labelled parser.
  - s0.label s0.pos
  - s0.label s1.label s1.pos
  - ldep(s0).label ldep2(s0).label s0.pos s0.attached
next_group_templates:
  - s0.lower
  - s0.pos
  - s0.lower b0-2.lower
  - s0.pos b0-2.lower
  - s0.pos s0.attached s1.pos
  - s0.attached s1.lower
  - s0.lemma s0.attached
  - s0.pos s0.attached ldep(s0).lower
  - open(b0).lower open(b0).attached
  - open(b0).pos open(b0).attached ldep(open(b0)).lower
  - open(open(b0)).lower
  - s0.cpos b0.waiting b0.rooted
  - s0.pos s0.feats.Gender s0.feats.Number s0.feats.Case
  - s0.pos s0.feats.Gender s0.feats.Number
  - s0.pos s0.feats.gen s0.feats.num s0.feats.case
  - open(b0).pos open(b0).attached open(b0).feats.Number
next_word_templates:
  - b0-1.lower
  - b0-2.lower
  - b0-1.lower b0-2.lower
  - b0-3.lower
