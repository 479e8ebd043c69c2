bert:
  model: google-bert/bert-base-uncased
  revision: 86b5e0934494bd15c9632b12f734a8a67f723594
  gradient: one_hot
  masking: token
  attention_layer: -1
  precision: float32
