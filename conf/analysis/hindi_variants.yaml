# Other defensible readings of the Hindi paper's models. Like those, they have no intercept per
# word, so readlab fits the calibrated model beside each.
parser:
  hindi:
    # The corpus's FPRT also counts words that were skipped at first.
    first_pass_only: &model
      kind: regression
      rows: [edge == 0]
      standardize: [word_complex, word_freq, word_bifreq, syll_len, IC, SC, surprisal]
      measures: [FPRT]
      fitted_rows: ["{measure} > 0", FFP == 1]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal
        + (word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal || reader)
        + (1 | sentence_id)
      report: [surprisal]

    # The paper's text has slopes by item, while its standard errors fit a model without them.
    item_slopes:
      <<: *model
      fitted_rows: ["{measure} > 0"]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal
        + (word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal || reader)
        + (word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal || sentence_id)

    # Retrieval cost, with the words at which nothing is retrieved.
    memory_all_rows:
      <<: *model
      standardize: [word_complex, word_freq, word_bifreq, syll_len, SC, surprisal, retrieval]
      measures: [FPRT, RPD, TFT]
      fitted_rows: ["{measure} > 0"]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + SC + surprisal
        + retrieval
        + (word_complex + word_freq + word_bifreq + syll_len + SC + surprisal + retrieval || reader)
        + (1 | sentence_id)
      report: [retrieval]

    # The whole time of a word's transitions, which is what the authors' program reports.
    elapsed_time:
      <<: *model
      standardize: [word_complex, word_freq, word_bifreq, syll_len, SC, surprisal, parse_time]
      measures: [FPRT, RPD, TFT]
      fitted_rows: ["{measure} > 0"]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + SC + surprisal
        + parse_time
        + (word_complex + word_freq + word_bifreq + syll_len + SC + surprisal + parse_time || reader)
        + (1 | sentence_id)
      report: [parse_time]
