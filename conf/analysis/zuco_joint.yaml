joint:
  zuco:
    # Each predictor enters with its value on the word before, as the controls do.
    ranking:
      kind: ranking
      <<: &rows
        measures: [TRT]
        fitted_rows: [TRT > 0]
      standardize: [word_length, word_frequency, bigram_frequency, word_position,
        word_length_prev1, word_frequency_prev1]
      formula: >-
        log(TRT) ~ word_length + word_frequency + bigram_frequency + word_position
        + word_length_prev1 + word_frequency_prev1 + (word_length || reader)
        + (1 | sentence_id) + (1 | sentence_id:word_index)
      spillover: 1
      predictors:
        - lm_surprisal_gpt2
        - lm_entropy_gpt2
        - saliency_bert
        - attention_bert
        - surprisal_incremental
        - surprisal_generative
        - syntactic_surprisal_generative
        - retrieval_incremental
        - integration_incremental
        - storage_incremental

    # One predictor of each kind, side by side.
    together:
      kind: regression
      <<: *rows
      standardize: [word_length, word_frequency, bigram_frequency, word_position,
        word_length_prev1, word_frequency_prev1, lm_surprisal_gpt2, saliency_bert,
        surprisal_incremental, retrieval_incremental]
      formula: >-
        log(TRT) ~ word_length + word_frequency + bigram_frequency + word_position
        + word_length_prev1 + word_frequency_prev1
        + lm_surprisal_gpt2 + saliency_bert + surprisal_incremental + retrieval_incremental
        + (word_length + lm_surprisal_gpt2 + saliency_bert + surprisal_incremental
        + retrieval_incremental || reader) + (1 | sentence_id) + (1 | sentence_id:word_index)
        + (1 | word)
      report: [lm_surprisal_gpt2, saliency_bert, surprisal_incremental, retrieval_incremental]
