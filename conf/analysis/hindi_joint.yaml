joint:
  hindi:
    # The controls are the paper's lexical ones, and the word's position.
    ranking: &ranking
      kind: ranking
      <<: &rows
        rows: [edge == 0]
        measures: [FPRT, RPD, TFT]
        fitted_rows: ["{measure} > 0"]
      standardize: [word_complex, word_freq, word_bifreq, syll_len, word_position]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + word_position
        + (syll_len || reader) + (1 | sentence_id) + (1 | sentence_id:word_index)
      predictors:
        - surprisal_paper
        - surprisal_incremental
        - surprisal_generative
        - syntactic_surprisal_generative
        - retrieval_paper
        - retrieval_incremental
        - integration_paper
        - storage_paper
        - saliency_mbert
        - lm_surprisal_mbert

    # The paper's frequencies are raw counts, so a language model could gain by knowing their log.
    with_log_frequency:
      <<: *ranking
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + word_position
        + word_frequency + (syll_len || reader) + (1 | sentence_id) + (1 | sentence_id:word_index)

    # One predictor of each kind, side by side.
    together:
      kind: regression
      <<: *rows
      standardize: [word_complex, word_freq, word_bifreq, syll_len, word_position,
        surprisal_incremental, retrieval_incremental, integration_paper, storage_paper,
        saliency_mbert, lm_surprisal_mbert]
      formula: >-
        log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + word_position
        + surprisal_incremental + retrieval_incremental + integration_paper + storage_paper
        + saliency_mbert + lm_surprisal_mbert
        + (syll_len + surprisal_incremental + retrieval_incremental + integration_paper
        + storage_paper + saliency_mbert + lm_surprisal_mbert || reader)
        + (1 | sentence_id) + (1 | sentence_id:word_index) + (1 | word)
      report: [surprisal_incremental, retrieval_incremental, integration_paper, storage_paper,
        saliency_mbert, lm_surprisal_mbert]

    # The two parts of the generative parser's surprisal, given the log of frequency too.
    generative:
      kind: regression
      <<: *rows
      controls: [word_complex, word_freq, word_bifreq, syll_len, word_position, word_frequency]
      predictors: [syntactic_surprisal_generative, lexical_surprisal_generative]
