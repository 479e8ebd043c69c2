distilbert:
  model: distilbert/distilbert-base-uncased
  revision: 12040accade4e8a0f71eabdb258fecc2e7e948be
  gradient: one_hot
  masking: token
  attention_layer: -1
  precision: float32
