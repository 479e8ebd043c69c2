# A study of SIMULATED readers, on whom only length, frequency and distance have an effect.
# After an edit: readlab run
defaults: [base, _self_]
name: demo on simulated data
simulated: true

corpus:
  simulated:
    folder: data/simulated/corpus
    stimuli: words.csv
    readings: readings.csv

treebank:
  name: simulated
  train: data/simulated/treebank/train.conllu
  test: data/simulated/treebank/test.conllu
parser:
  paper: {features: paper, labelled: false, from_text: false}
  simple: {features: simple, labelled: false, from_text: false}
beam:
  k: [1, 3, 10]
  unit: bits

# A tiny BERT, trained on the simulated treebank's text.
lm:
  toy: {model: data/simulated/model, predictors: [surprisal, importance]}

analysis:
  # With each parser's predictors, at each k.
  parser:
    simulated:
      effects:
        kind: regression
        standardize: [length, frequency, distance, surprisal]
        measures: [TRT]
        predictors: [length, frequency, distance, surprisal]
        controls: []
      agreement:
        kind: word_correlations
        agreement: true
        pairs: [[integration, distance]]

  # With each language model's.
  lm:
    simulated:
      importance:
        kind: fixation_correlations
        measure: TRT
        language: en
        predictors: [saliency, attention]

  # With all of them, each named for its model.
  joint:
    simulated:
      paired:
        kind: paired_correlations
        measure: TRT
        language: en
        predictors: [saliency_*, word_length]
      ranking:
        kind: ranking
        measures: [TRT]
        controls: [length, frequency]
        predictors: [distance, lm_surprisal_toy, saliency_toy]
        folds: 5
