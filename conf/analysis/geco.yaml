# Hollenstein and Beinborn (2021), on GECO.
lm:
  geco:
    # Table 1, with baselines, controls and the noise ceiling.
    importance:
      kind: fixation_correlations
      <<: &shared {measure: TRT, language: en, predictors: [saliency, attention]}
      permutations: 100

    # Table 2.
    lexical: {kind: lexical_correlations, <<: *shared}

    # Figures 5 and 6.
    by_length: {kind: importance_profile, <<: *shared, by: [word_length]}
    by_frequency: {kind: importance_profile, <<: *shared, by: [word_frequency]}

    # Figures 2 and 4.
    by_class: {kind: importance_profile, <<: *shared, by: [word_class]}

    # Figure 3.
    example:
      kind: importance_profile
      <<: *shared
      rows: [sentence_id == 153]
      by: [word_index, word]
      single_readers: true # The paper's figure has two readers' times, which are public.

joint:
  geco:
    paired:
      kind: paired_correlations
      <<: *shared
      predictors: [saliency_*, attention_*, word_length]
