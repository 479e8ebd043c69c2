joint:
  hindi:
    # The claim of Agrawal et al. (2017): words of higher parser surprisal are read more slowly.
    robustness:
      kind: robustness
      term: surprisal
      expected: positive
      rows: [edge == 0]
      standardize: [word_complex, word_freq, word_bifreq, syll_len, IC, SC, surprisal]
      measures: [FPRT, RPD, TFT]
      fitted_rows: ["{measure} > 0"]
      # `incremental` never takes the treebank's annotation, which looks ahead.
      variants:
        surprisal_paper: {features: paper, annotation: treebank}
        surprisal_from_text_paper: {features: paper, annotation: tagger}
        surprisal_simple: {features: simple, annotation: treebank}
        surprisal_from_text_simple: {features: simple, annotation: tagger}
        surprisal_gnp: {features: gnp, annotation: treebank}
        surprisal_from_text_gnp: {features: gnp, annotation: tagger}
        surprisal_transitivity: {features: transitivity, annotation: treebank}
        surprisal_from_text_transitivity: {features: transitivity, annotation: tagger}
        surprisal_best: {features: best, annotation: treebank}
        surprisal_from_text_best: {features: best, annotation: tagger}
        surprisal_incremental: {features: incremental, annotation: tagger}
      # All readers of a word share its surprisal, and whatever else is odd about that word. So each
      # formula has an intercept per word, which the paper's lacks.
      formulas:
        # The paper's slopes by reader.
        reader slopes: >-
          log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal
          + (word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal || reader)
          + (1 | sentence_id) + (1 | sentence_id:word_index)
        # Only the slope that surprisal's test rests on.
        one slope: >-
          log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal
          + (surprisal || reader) + (1 | sentence_id) + (1 | sentence_id:word_index)
        # The paper's text has slopes by item too.
        sentence slope: >-
          log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len + IC + SC + surprisal
          + (surprisal || reader) + (surprisal || sentence_id) + (1 | sentence_id:word_index)
