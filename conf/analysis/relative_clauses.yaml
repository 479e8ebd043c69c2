# The relative-clause experiment in Agrawal, Agarwal and Husain (2017).
parser:
  relative_clauses:
    # Figure 1.
    means:
      kind: log_means
      rows: [region == RCVerb, rt > 100]
      measure: rt
      by: condition

    times:
      kind: regression
      rows: [region == RCVerb, rt > 100]
      measures: [rt]
      formula: log(rt) ~ dist + type + int + (1 + dist + type + int | reader) + (1 | item)
      report: [dist, type, int]

    # Only the distant verbs end in a comma, so the test that counts is the one without it.
    verb:
      kind: paired_test
      rows: [region == RCVerb]
      values: [surprisal_no_punctuation, surprisal]
      factor: distance
      levels: [near, distant]
      by: item

    # The same times as one would analyse them today, with slopes by item too.
    factorial:
      kind: factorial
      factors:
        distance: [distant, near]
        clause: {object: [c, d], subject: [a, b]}
      critical: RCVerb
      rows: [rt > 100]

    stimuli:
      kind: stimuli
      factors:
        distance: [distant, near]
        clause: {object: [c, d], subject: [a, b]}
      critical: RCVerb
      values: [word_length, surprisal_no_punctuation]
