# Hollenstein and Beinborn (2021), Table 1, with word length beside the models.
lm:
  zuco:
    importance:
      kind: fixation_correlations
      measure: TRT
      predictors: [saliency, attention]
      permutations: 100
