albert:
  model: albert/albert-base-v2
  revision: 8e2f239c5f8a2c0f253781ca60135db913e5c80c
  gradient: one_hot
  masking: token
  attention_layer: -1
  precision: float32
