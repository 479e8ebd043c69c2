# Agrawal, Agarwal and Husain (2017). Each analysis that reads a parser's predictor runs at every k.
# The paper's formula has no intercept per word, so it finds too many effects. It is kept for the
# paper's tables, and readlab fits the calibrated model beside it.
parser:
  hindi:
    # The model without a parser.
    controls: &model
      kind: regression
      rows: [edge == 0]
      standardize: [word_complex, word_freq, word_bifreq, syll_len, IC, SC]
      measures: [FPRT, RPD, TFT]
      fitted_rows: ["{measure} > 0"]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC
        + (word_complex + word_freq + word_bifreq + syll_len + IC + SC || reader)
        + (1 | sentence_id)

    # Tables 2 to 4, and 9.
    expectation:
      <<: *model
      standardize: [word_complex, word_freq, word_bifreq, syll_len, IC, SC, surprisal]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal
        + (word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal || reader)
        + (1 | sentence_id)
      report: [surprisal]

    # Tables 5 to 8, and 10.
    memory:
      <<: *model
      standardize: [word_complex, word_freq, word_bifreq, syll_len, SC, surprisal, retrieval]
      fitted_rows: ["{measure} > 0", retrieval > 0]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + SC + surprisal
        + retrieval
        + (word_complex + word_freq + word_bifreq + syll_len + SC + surprisal + retrieval || reader)
        + (1 | sentence_id)
      report: [retrieval]

    correlations:
      kind: word_correlations
      rows: [edge == 0]
      pairs: [[surprisal, SC], [retrieval, IC]]

    # Costs from parsed trees, and from the gold trees that carry over, against the published ones.
    agreement:
      kind: word_correlations
      agreement: true
      pairs: [[integration, IC], [storage, SC], [gold_integration, IC], [gold_storage, SC]]

    # Table 1, which has k = 3.
    example:
      kind: listing
      rows: [sentence_id == hnd1-67]
      show: [log_prefix_probability, surprisal]
