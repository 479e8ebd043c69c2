simulated: false
corpus:
  hindi:
    format: potsdam_allahabad
    folder: data/potsdam-allahabad
  relative_clauses:
    format: husain_2014
    folder: data/husain-2014
  zuco:
    format: zuco
    folder: data/geco-zuco
parser:
  paper:
    features: paper
    labelled: false
    from_text: false
  simple:
    features: simple
    labelled: false
    from_text: false
lm:
  bert:
    model: google-bert/bert-base-uncased
    revision: 86b5e0934494bd15c9632b12f734a8a67f723594
    gradient: one_hot
    masking: token
    attention_layer: -1
    precision: float32
predictor: {}
treebank:
  name: hdtb
  train: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Training
  test: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Testing
  withhold:
  - fullnews_id_2474838_*
  - fullnews_id_2474843_*
  - fullnews_id_2477218_*
  - fullnews_id_2491819_*
  - fullnews_id_2504139_*
  - fullnews_id_2508812_*
  similarity: 0.75
beam:
  k:
  - 1
  - 2
  - 3
  - 4
  - 5
  - 10
  - 15
  - 20
  - 25
  unit: bits
  retrieval:
    latency_factor: 14.0
    decay: 0.5
    max_association: 1.5
    production_time: 50.0
    reading_time: 1.0
    aggregate: max
plan:
  parsed:
  - hindi
  - relative_clauses
  scored:
  - zuco
analysis:
  parser:
    hindi:
      controls:
        kind: regression
        rows:
        - edge == 0
        standardize:
        - word_complex
        - word_freq
        - word_bifreq
        - syll_len
        - IC
        - SC
        measures:
        - FPRT
        - RPD
        - TFT
        fitted_rows:
        - '{measure} > 0'
        formula: log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len
          + IC + SC + (word_complex + word_freq + word_bifreq + syll_len + IC + SC
          || reader) + (1 | sentence_id)
      expectation:
        kind: regression
        rows:
        - edge == 0
        standardize:
        - word_complex
        - word_freq
        - word_bifreq
        - syll_len
        - IC
        - SC
        - surprisal
        measures:
        - FPRT
        - RPD
        - TFT
        fitted_rows:
        - '{measure} > 0'
        formula: log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len
          + IC + SC + surprisal + (word_complex + word_freq + word_bifreq + syll_len
          + IC + SC + surprisal || reader) + (1 | sentence_id)
        report:
        - surprisal
      memory:
        kind: regression
        rows:
        - edge == 0
        standardize:
        - word_complex
        - word_freq
        - word_bifreq
        - syll_len
        - SC
        - surprisal
        - retrieval
        measures:
        - FPRT
        - RPD
        - TFT
        fitted_rows:
        - '{measure} > 0'
        - retrieval > 0
        formula: log({measure}) ~ word_complex + word_freq + word_bifreq + syll_len
          + SC + surprisal + retrieval + (word_complex + word_freq + word_bifreq +
          syll_len + SC + surprisal + retrieval || reader) + (1 | sentence_id)
        report:
        - retrieval
      correlations:
        kind: word_correlations
        rows:
        - edge == 0
        pairs:
        - - surprisal
          - SC
        - - retrieval
          - IC
      agreement:
        kind: word_correlations
        agreement: true
        pairs:
        - - integration
          - IC
        - - storage
          - SC
        - - gold_integration
          - IC
        - - gold_storage
          - SC
      example:
        kind: listing
        rows:
        - sentence_id == hnd1-67
        show:
        - log_prefix_probability
        - surprisal
    relative_clauses:
      means:
        kind: log_means
        rows:
        - region == RCVerb
        - rt > 100
        measure: rt
        by: condition
      times:
        kind: regression
        rows:
        - region == RCVerb
        - rt > 100
        measures:
        - rt
        formula: log(rt) ~ dist + type + int + (1 + dist + type + int | reader) +
          (1 | item)
        report:
        - dist
        - type
        - int
      verb:
        kind: paired_test
        rows:
        - region == RCVerb
        values:
        - surprisal_no_punctuation
        - surprisal
        factor: distance
        levels:
        - near
        - distant
        by: item
      factorial:
        kind: factorial
        factors:
          distance:
          - distant
          - near
          clause:
            object:
            - c
            - d
            subject:
            - a
            - b
        critical: RCVerb
        rows:
        - rt > 100
      stimuli:
        kind: stimuli
        factors:
          distance:
          - distant
          - near
          clause:
            object:
            - c
            - d
            subject:
            - a
            - b
        critical: RCVerb
        values:
        - word_length
        - surprisal_no_punctuation
  lm:
    zuco:
      importance:
        measure: TRT
        language: en
        predictors:
        - saliency
        - attention
        kind: fixation_correlations
        permutations: 100
      lexical:
        measure: TRT
        language: en
        predictors:
        - saliency
        - attention
        kind: lexical_correlations
      by_length:
        measure: TRT
        language: en
        predictors:
        - saliency
        - attention
        kind: importance_profile
        by:
        - word_length
      by_frequency:
        measure: TRT
        language: en
        predictors:
        - saliency
        - attention
        kind: importance_profile
        by:
        - word_frequency
      example:
        measure: TRT
        language: en
        predictors:
        - saliency
        - attention
        kind: importance_profile
        rows:
        - sentence_id == 316
        by:
        - word_index
        - word
        single_readers: true
  predictor: {}
  joint:
    zuco:
      paired:
        measure: TRT
        language: en
        predictors:
        - saliency_*
        - attention_*
        - word_length
        kind: paired_correlations
jobs:
  conf: sha256-b40e0fa6c3f9
  settings:
    parser:
      paper:
        features: paper
        labelled: false
        from_text: false
        text: word
        _target_: readlab.predictors.parser.Parser
        model: results/parser/paper/model.zip
        withheld: results/parser/paper/withheld.json
        treebank:
          name: hdtb
          train: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Training
          test: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Testing
          withhold:
          - fullnews_id_2474838_*
          - fullnews_id_2474843_*
          - fullnews_id_2477218_*
          - fullnews_id_2491819_*
          - fullnews_id_2504139_*
          - fullnews_id_2508812_*
          similarity: 0.75
        beam:
          k:
          - 1
          - 2
          - 3
          - 4
          - 5
          - 10
          - 15
          - 20
          - 25
          unit: bits
          retrieval:
            latency_factor: 14.0
            decay: 0.5
            max_association: 1.5
            production_time: 50.0
            reading_time: 1.0
            aggregate: max
      simple:
        features: simple
        labelled: false
        from_text: false
        text: word
        _target_: readlab.predictors.parser.Parser
        model: results/parser/simple/model.zip
        withheld: results/parser/simple/withheld.json
        treebank:
          name: hdtb
          train: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Training
          test: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Testing
          withhold:
          - fullnews_id_2474838_*
          - fullnews_id_2474843_*
          - fullnews_id_2477218_*
          - fullnews_id_2491819_*
          - fullnews_id_2504139_*
          - fullnews_id_2508812_*
          similarity: 0.75
        beam:
          k:
          - 1
          - 2
          - 3
          - 4
          - 5
          - 10
          - 15
          - 20
          - 25
          unit: bits
          retrieval:
            latency_factor: 14.0
            decay: 0.5
            max_association: 1.5
            production_time: 50.0
            reading_time: 1.0
            aggregate: max
    lm:
      bert:
        model: google-bert/bert-base-uncased
        revision: 86b5e0934494bd15c9632b12f734a8a67f723594
        gradient: one_hot
        masking: token
        attention_layer: -1
        precision: float32
        _target_: readlab.predictors.language_model.LanguageModel
    predictor: {}
  train:
    paper:
      corpora:
      - hindi
      - relative_clauses
      train: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Training
      test: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Testing
    simple:
      corpora:
      - hindi
      - relative_clauses
      train: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Training
      test: data/hdtb/HDTB_pre_release_version-0.05/IntraChunk/CoNLL/utf/news_articles_and_heritage/Testing
  predictors:
    parser-paper:
      group: parser
      name: paper
      reads: results/parser/paper/model.zip
      trained: true
      widths:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 10
      - 15
      - 20
      - 25
      remote: null
    parser-simple:
      group: parser
      name: simple
      reads: results/parser/simple/model.zip
      trained: true
      widths:
      - 1
      - 2
      - 3
      - 4
      - 5
      - 10
      - 15
      - 20
      - 25
      remote: null
    lm-bert:
      group: lm
      name: bert
      reads: results/checked.txt
      trained: false
      widths: []
      remote: null
  predict:
    parser-paper-hindi:
      group: parser
      name: paper
      corpus: hindi
      reads: results/checked.txt
    parser-paper-relative_clauses:
      group: parser
      name: paper
      corpus: relative_clauses
      reads: results/checked.txt
    parser-simple-hindi:
      group: parser
      name: simple
      corpus: hindi
      reads: results/checked.txt
    parser-simple-relative_clauses:
      group: parser
      name: simple
      corpus: relative_clauses
      reads: results/checked.txt
    lm-bert-zuco:
      group: lm
      name: bert
      corpus: zuco
      reads: results/checked.txt
  analyse:
    parser-paper-hindi:
      group: parser
      name: paper
      corpus: hindi
      reads: results/checked.txt
    parser-paper-relative_clauses:
      group: parser
      name: paper
      corpus: relative_clauses
      reads: results/checked.txt
    parser-simple-hindi:
      group: parser
      name: simple
      corpus: hindi
      reads: results/checked.txt
    parser-simple-relative_clauses:
      group: parser
      name: simple
      corpus: relative_clauses
      reads: results/checked.txt
    lm-bert-zuco:
      group: lm
      name: bert
      corpus: zuco
      reads: results/checked.txt
    joint-all-zuco:
      group: joint
      name: all
      corpus: zuco
      reads: results/checked.txt
  join:
  - zuco
name: papers
