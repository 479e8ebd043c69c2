# What the paper published, to stand beside our results in the report. See docs/report.md.
source: Agrawal, Agarwal and Husain (2017)
citation: >-
  Agrawal, A., Agarwal, S., & Husain, S. (2017). Role of expectation and working memory constraints
  in Hindi comprehension: An eye-tracking corpus analysis. Journal of Eye Movement Research,
  10(2):4, 1–15.

figures:
  - title: Figure 1
    corpus: relative_clauses
    analysis: means
    labels:
      a: subject relative, distant
      b: subject relative, near
      c: object relative, distant
      d: object relative, near

tables:
  - title: Tables 2 to 4, surprisal
    analysis: expectation
    where: {corpus: hindi, parser: paper, k: 10}
    keys: [measure, term]
    values: [estimate, se, statistic]
    rows:
      - [FPRT, (Intercept), 5.502, 0.023, 237.74]
      - [FPRT, word_complex, 0.003, 0.003, 0.87]
      - [FPRT, word_freq, -0.0003, 0.006, -0.04]
      - [FPRT, word_bifreq, -0.014, 0.003, -4.00]
      - [FPRT, syll_len, 0.112, 0.011, 9.95]
      - [FPRT, IC, 0.004, 0.004, 1.00]
      - [FPRT, SC, 0.003, 0.006, 0.50]
      - [FPRT, surprisal, 0.013, 0.004, 2.88]
      - [RPD, (Intercept), 5.655, 0.031, 181.45]
      - [RPD, word_complex, 0.003, 0.004, 0.77]
      - [RPD, word_freq, -0.005, 0.007, -0.75]
      - [RPD, word_bifreq, -0.023, 0.003, -6.53]
      - [RPD, syll_len, 0.116, 0.011, 10.44]
      - [RPD, IC, 0.012, 0.005, 2.26]
      - [RPD, SC, -0.011, 0.007, -1.57]
      - [RPD, surprisal, 0.002, 0.005, 0.52]
      - [TFT, (Intercept), 5.619, 0.030, 181.32]
      - [TFT, word_complex, 0.005, 0.002, 1.97]
      - [TFT, word_freq, -0.016, 0.007, -2.24]
      - [TFT, word_bifreq, -0.018, 0.004, -4.41]
      - [TFT, syll_len, 0.131, 0.010, 12.06]
      - [TFT, IC, 0.001, 0.004, 0.39]
      - [TFT, SC, 0.019, 0.006, 2.80]
      - [TFT, surprisal, 0.005, 0.004, 1.14]

  - title: Tables 5 to 8, retrieval cost
    analysis: memory
    where: {corpus: hindi, parser: paper}
    keys: [k, measure, term]
    values: [estimate, se, statistic]
    rows:
      - [10, FPRT, (Intercept), 5.501, 0.023, 237.72]
      - [10, FPRT, word_complex, 0.002, 0.003, 0.67]
      - [10, FPRT, word_freq, 6.750e-04, 0.005, 0.12]
      - [10, FPRT, word_bifreq, -0.013, 0.003, -4.03]
      - [10, FPRT, syll_len, 0.110, 0.011, 9.90]
      - [10, FPRT, SC, -9.006e-05, 0.006, -0.01]
      - [10, FPRT, surprisal, 0.016, 0.004, 3.75]
      - [10, FPRT, retrieval, -0.004, 0.003, -1.14]
      - [10, RPD, (Intercept), 5.654, 0.031, 181.98]
      - [10, RPD, word_complex, 0.002, 0.004, 0.55]
      - [10, RPD, word_freq, -0.004, 0.007, -0.64]
      - [10, RPD, word_bifreq, -0.023, 0.003, -6.58]
      - [10, RPD, syll_len, 0.113, 0.011, 10.11]
      - [10, RPD, SC, -0.015, 0.007, -2.17]
      - [10, RPD, surprisal, 0.004, 0.005, 0.75]
      - [10, RPD, retrieval, 0.007, 0.005, 1.42]
      - [10, TFT, (Intercept), 5.618, 0.030, 182.30]
      - [10, TFT, word_complex, 0.004, 0.002, 1.68]
      - [10, TFT, word_freq, -0.014, 0.006, -2.09]
      - [10, TFT, word_bifreq, -0.017, 0.004, -4.26]
      - [10, TFT, syll_len, 0.129, 0.010, 11.85]
      - [10, TFT, SC, 0.016, 0.006, 2.46]
      - [10, TFT, surprisal, 0.011, 0.004, 2.33]
      - [10, TFT, retrieval, -0.006, 0.004, -1.52]
      - [25, RPD, (Intercept), 5.656, 0.031, 180.98]
      - [25, RPD, word_complex, 0.002, 0.003, 0.61]
      - [25, RPD, word_freq, -0.006, 0.007, -0.81]
      - [25, RPD, word_bifreq, -0.024, 0.003, -6.79]
      - [25, RPD, syll_len, 0.115, 0.011, 10.27]
      - [25, RPD, SC, -0.014, 0.007, -1.89]
      - [25, RPD, surprisal, 0.0001, 0.005, 0.03]
      - [25, RPD, retrieval, 0.009, 0.004, 1.91]

  - title: Table 9, surprisal on FPRT at each k
    analysis: expectation
    where: {corpus: hindi, parser: paper, measure: FPRT, term: surprisal}
    keys: [k]
    values: [estimate, se, statistic]
    rows:
      - [1, 0.006, 0.003, 1.75]
      - [2, 0.009, 0.003, 2.62]
      - [3, 0.010, 0.004, 2.55]
      - [4, 0.010, 0.004, 2.5]
      - [5, 0.011, 0.004, 2.8]
      - [10, 0.012, 0.004, 2.88]
      - [15, 0.011, 0.004, 2.65]
      - [20, 0.010, 0.004, 2.38]
      - [25, 0.009, 0.004, 2.2]

  - title: Table 10, retrieval cost on RPD at each k
    analysis: memory
    where: {corpus: hindi, parser: paper, measure: RPD, term: retrieval}
    keys: [k]
    values: [estimate, se, statistic]
    rows:
      - [2, 0.010, 0.006, 1.75]
      - [3, 0.010, 0.005, 1.79]
      - [4, 0.008, 0.005, 1.50]
      - [5, 0.007, 0.005, 1.41]
      - [10, 0.007, 0.005, 1.42]
      - [15, 0.007, 0.005, 1.40]
      - [20, 0.007, 0.004, 1.59]
      - [25, 0.009, 0.004, 1.91]

  - title: Table 1, one sentence
    analysis: example
    where: {corpus: hindi, parser: paper, k: 3, sentence_id: hnd1-67}
    keys: [word_index]
    values: [log_prefix_probability, surprisal]
    convert: {log_prefix_probability: probability, surprisal: nats}
    rows:
      - [1, 1, 0]
      - [2, 0.99997, 0.00003]
      - [3, 0.9985, 0.00148]
      - [4, 0.3134, 1.15865]
      - [5, 0.2713, 0.14419]

  - title: Correlations between predictors
    analysis: correlations
    where: {corpus: hindi, parser: paper, k: 10}
    keys: [x, y]
    values: [r]
    rows:
      - [surprisal, SC, -0.15]
      - [retrieval, IC, 0.53]

  - title: Surprisal at the relative clause's verb
    analysis: verb
    where: {corpus: relative_clauses, parser: paper, k: 10, contrast: near - distant}
    keys: [value]
    values: [difference, lower, upper, t]
    convert: {difference: nats, lower: nats, upper: nats}
    note: >-
      The paper gives one test, of distant minus near, so its signs are turned here. It does not say
      whether the comma counts, and names no unit; its Table 1 is in nats.
    rows:
      - [surprisal_no_punctuation, -0.14, -0.21, -0.08, -4.6]
      - [surprisal, -0.14, -0.21, -0.08, -4.6]

  - title: Parser accuracy
    analysis: accuracy
    where: {treebank: hdtb, k: 10}
    keys: [parser]
    values: [uas]
    note: The paper says "close to 88%", at no particular k.
    rows:
      - [paper, 88]
      - [simple, 68]
