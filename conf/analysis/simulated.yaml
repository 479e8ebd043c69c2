# The demo's analyses of simulated readers, on whom surprisal has no effect.
parser:
  simulated:
    effects:
      kind: regression
      standardize: [length, frequency, distance, surprisal]
      measures: [TRT]
      fitted_rows: [TRT > 0]
      formula: >-
        log(TRT) ~ length + frequency + distance + surprisal + (length || reader)
        + (1 | sentence_id)
      report: [length, frequency, distance, surprisal]

    agreement:
      kind: word_correlations
      agreement: true
      pairs: [[integration, distance]]

lm:
  simulated:
    importance:
      kind: fixation_correlations
      measure: TRT
      language: en
      predictors: [saliency, attention]

contrast:
  simulated:
    paired:
      kind: paired_correlations
      measure: TRT
      language: en
      predictors: [saliency_*, word_length]
