# A tiny BERT that the demo trains on its simulated text.
toy:
  model: data/simulated/model
  revision: null
