# What a feature set has unless it says otherwise. docs/parser.md explains how to write templates.

# The features of a transition. A set that `extends` another adds to its templates.
templates: []
# Templates of the set that it extends, which it does without.
templates_left_out: []

# If true, no template of the tagger or the parser sees past the current word.
incremental: false
# If true, the parser also predicts each word, so that surprisal is minus the log of its probability.
generative: false
# The tags that the parser trains on: the treebank's (gold), the tagger's (tagged) or both.
annotation: tagged
# derivations: scikit-learn's logistic regression on the gold derivations.
# oracle: AdaGrad on the gold derivations, which is quicker with many templates.
# beam: learn from the beam's own states, and reweigh them at each new word.
learner: derivations
# For derivations: scikit-learn's C.
inverse_penalty: 0.5
# For oracle and beam: passes, AdaGrad's rate, and the share of templates hidden in each sentence.
epochs: 4
rate: 0.05
dropout: 0.2
# If true, a last step restores non-projective arcs in the finished tree.
nonprojective: false

# Attributes that `feats.*` skips.
feats_left_out: []
# Tags of main verbs (fine or coarse) and labels of objects, in Paninian and UD treebanks.
verbs: [VM, VERB]
objects: [k2, obj, dobj, ccomp]

# In a generative set: the features of the next word's tag, of its group within that tag, and of the
# word within its group. A frequent word is a group, and the others are grouped by `morphology`.
next_tag_templates: []
next_group_templates: []
next_word_templates: []
morphology: []

# The tagger's features for `pos`. In an incremental set, those that look ahead are dropped.
tag_templates:
  - b0.form
  - b0.lower
  - b0.shape
  - b0.usual_tags
  - b0.prefix1
  - b0.prefix2
  - b0.prefix3
  - b0.prefix4
  - b0.suffix1
  - b0.suffix2
  - b0.suffix3
  - b0.suffix4
  - b0.suffix5
  - b0-1.pos
  - b0-1.pos b0-2.pos
  - b0-1.pos b0.lower
  - b0-1.pos b0.usual_tags
  - b0-1.pos b0.suffix2
  - b0-1.pos b0.shape
  - b0-1.lower
  - b0-1.suffix2
  - b0-1.lower b0.lower
  - b0-1.lower b0.usual_tags
  - b0-2.lower
  - b0+1.lower
  - b0+1.suffix2
  - b0+1.shape b0.shape
  - b0+1.usual_tags
  - b0+1.lower b0.lower
  - b0+1.lower b0.usual_tags
  - b0+1.usual_tags b0.lower
  - b0+1.usual_tags b0.usual_tags
  - b0+1.usual_tags b0-1.pos
  - b0+1.usual_tags b0+2.usual_tags
  - b0+2.lower

# Its features for each other column, which is called `self`.
attribute_templates:
  - b0.pos
  - b0.pos b0.lower
  - b0.pos b0.suffix2
  - b0.pos b0-1.pos b0-1.self
  - b0.pos b0-1.lower
  - b0.lower b0-1.self
  - b0.pos b0+1.pos b0+2.pos
  - b0.pos b0+1.lower
  - b0.pos b0.suffix2 b0+1.lower
  - b0.pos b0+1.lower b0+2.lower
  - b0.pos b0.chunk b0+1.chunk

# The features of an arc's label, in a labelled parser.
label_templates:
  - s0.pos b0.pos
  - s0.lower b0.pos
  - s0.pos b0.lower
  - s0.lemma b0.lemma
  - s0.pos b0.pos s0.distance
  - s0.pos b0.pos s1.pos
  - s0.pos b0.pos s0.label
  - s0.pos b0.pos s0-1.pos
  - s0.pos b0.pos b0-1.pos
  - s0.pos b0.pos b0+1.lower
  - s0.pos b0.pos s0+1.lower
  - s0.pos b0.pos rdep(s0).lower rdep2(s0).lower
  - s0.lemma rdep(s0).lower
  - b0.lemma rdep(s0).lower
  - s0.pos b0.pos ldep(s0).lower
  - s0.pos b0.pos ldep(b0).lower
  - s0.pos b0.pos ldep(b0).label ldep2(b0).label
  - s0.pos b0.pos rdep(s0).label ldep(s0).label
  - b0.lemma ldep(b0).label s0.pos rdep(s0).lower
  - s0.feats.vib b0.feats.vib
  - s0.feats.vib b0.lemma
  - s0.feats.case s0.pos b0.pos

# The features of a lower head (s0) for a word (b0) whose head is now s1.
lowering_templates:
  - b0.pos s0.pos s1.pos s0.attached
  - b0.pos s0.pos s0.distance
  - b0.pos s0.pos s1.distance s0.verbs_between
  - b0.lower s0.pos s0.attached
  - b0.lower s0.lower
  - b0.pos s0.lower
  - b0.pos s0.lemma s1.lemma
  - b0.lower s1.lemma s0.pos
  - b0.pos s0.pos ldep(s0).lower
  - b0.lower ldep(s0).lower
  - b0.pos s0.pos ldep(b0).lower
  - b0.pos s0.pos ldep2(b0).lower
  - b0.pos ldep(b0).lower ldep(s0).lower
  - b0.pos ldep(b0).lower s0.lower
  - b0.pos ldep(ldep(b0)).lower s0.pos
  - b0.pos s0.pos rdep(s0).lower
  - b0.pos s0.pos rdep(b0).lower s0.distance
  - b0.pos s0.pos s0+1.lower
  - b0.pos s0.pos s0.lefts s0.rights
  - b0.pos rdep(b0).lower s0.lemma
  - b0.pos s0.pos b0-1.pos s1.pos
  - b0.chunk s0.chunk s1.chunk s0.attached
  - b0.feats.vib s0.feats.vib b0.pos s0.pos
