# What the paper published, to stand beside our results in the report. See docs/report.md.
source: Hollenstein and Beinborn (2021)
citation: >-
  Hollenstein, N., & Beinborn, L. (2021). Relative importance in sentence processing. Proceedings
  of ACL-IJCNLP 2021 (Short Papers), 141–150.

figures:
  - {title: Figure 1, corpus: zuco, analysis: example}
  - {title: Figures 2 and 4, corpus: geco, analysis: by_class}
  - {title: Figure 3, corpus: geco, analysis: example}
  - {title: Figure 5, corpus: geco, analysis: by_length}
  - {title: Figure 6, corpus: geco, analysis: by_frequency}
  - {title: "Figure 5, which is for GECO,", corpus: zuco, analysis: by_length}
  - {title: "Figure 6, which is for GECO,", corpus: zuco, analysis: by_frequency}

tables:
  - title: Table 1, correlations with readers
    analysis: importance
    where: {statistic: spearman}
    keys: [corpus, predictor, lm]
    values: [mean, permutation]
    rows:
      - [geco, saliency, bert, 0.54, 0]
      - [geco, saliency, distilbert, 0.51, 0]
      - [geco, saliency, albert, 0.48, 0]
      - [zuco, saliency, bert, 0.68, 0]
      - [zuco, saliency, distilbert, 0.64, 0]
      - [zuco, saliency, albert, 0.62, 0]
      - [geco, attention, bert, 0.18, 0]
      - [geco, attention, distilbert, 0.06, 0]
      - [geco, attention, albert, 0.26, 0]
      - [zuco, attention, bert, 0.11, 0]
      - [zuco, attention, distilbert, 0.03, 0]
      - [zuco, attention, albert, 0.37, 0]

  - title: Table 2, length and frequency
    analysis: lexical
    where: {lm: bert}
    keys: [corpus, importance, control]
    values: [per_sentence, per_word]
    note: >-
      Over all words, we compare multiples of each sentence's mean, while the paper normalises by
      the sentence's length.
    rows:
      - [geco, relative_fixation, word_length, 0.69, 0.31]
      - [geco, relative_fixation, word_frequency, -0.36, -0.25]
      - [geco, saliency, word_length, 0.65, 0.27]
      - [geco, saliency, word_frequency, -0.48, -0.28]
      - [zuco, relative_fixation, word_length, 0.75, 0.47]
      - [zuco, relative_fixation, word_frequency, -0.52, -0.36]
      - [zuco, saliency, word_length, 0.72, 0.36]
      - [zuco, saliency, word_frequency, -0.65, -0.40]

  - title: The spread of the correlations over sentences
    analysis: importance
    where: {statistic: spearman, predictor: saliency, lm: bert}
    keys: [corpus]
    values: [sd]
    note: The paper gives these as approximate, for no particular model.
    rows:
      - [geco, 0.39]
      - [zuco, 0.22]

  - title: The corpora
    analysis: counts
    keys: [corpus]
    values: [sentences, readers]
    rows:
      - [geco, 4926, 14]
      - [zuco, 924, 30]
