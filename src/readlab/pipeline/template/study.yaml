# Your study. After an edit: readlab run
defaults: [base, _self_]
name: NAME

corpus:
  study:
    # Files in data/: CSV, TSV, Excel, Parquet, R data, EyeLink's interest-area report or Linger's.
    stimuli:
      file: stimuli.csv
      # columns: {sentence_id: item, text: sentence}   # readlab's name: yours
    readings:
      file: readings.csv
      # columns: {reader: subject, word_index: position, TFT: total_time}
    exclude:
      # other_sentences: true   # practice trials and fillers that the stimuli lack
      # readers: accuracy < 0.8
      # edges: true             # each sentence's first and last word
      # times: [80, 2000]       # the shortest and the longest time that count, in ms
      # outliers: 3             # standard deviations from the reader's mean
    controls:
      language: en           # of word_frequency

# Each language model gives columns such as lm_surprisal_gpt2. For none, delete this block.
lm:
  gpt2: {model: openai-community/gpt2, predictors: [surprisal]}
  # bert: {model: google-bert/bert-base-uncased, predictors: [importance]}   # saliency_bert

# Each parser gives columns such as surprisal_syntax and retrieval_syntax.
# parser:
#   syntax: {treebank: UD_English-EWT}
# beam: {k: [100]}

# A function of your own, here `add` in src/letters.py, gives columns such as vowels_mine.
# predictor:
#   mine: {_target_: letters.add}

analysis:
  joint:
    study:
      # A mixed model of each measure. readlab builds its formula from your data, and prints it.
      times:
        kind: regression
        measures: [TFT]      # FFD, FPRT, RPD, TFT; or rt, for self-paced reading
        predictors: [lm_surprisal_gpt2]
        spillover: 1         # also their values on the word before
        # controls: [word_length, word_frequency]
      # A factorial experiment gets a model for each region, a plot and a write-up instead.
      # main: {kind: factorial, factors: [condition], critical: 5, spillover: 1, measures: [TFT]}
