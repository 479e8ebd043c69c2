# Simulated readers of toy sentences, for the demo.
simulated:
  format: tables
  folder: data/simulated/corpus
