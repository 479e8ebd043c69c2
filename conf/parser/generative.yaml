# The parser that also predicts each word, so that its surprisal is a probability's.
generative:
  features: generative
  labelled: false
  from_text: true
