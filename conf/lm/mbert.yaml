# Multilingual BERT. It is masked, so its surprisal is pseudo-surprisal.
mbert:
  model: google-bert/bert-base-multilingual-cased
  revision: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8
  predictors: [surprisal, importance]
  gradient: one_hot
  masking: token
  precision: float32
