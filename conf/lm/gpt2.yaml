gpt2:
  model: openai-community/gpt2
  revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
  predictors: [surprisal]
  boundary_correction: true
  precision: float32
