# readlab's pipeline. What it runs on is set in conf/, so there is nothing to edit here.
# `readlab upgrade` renews this file.
stages:
  code:
    desc: >-
      Stop if conf/ has changed and params.yaml has not followed. Record the code of each stage and
      predictor, so that an edit or an upgrade reruns it. Move unused results out of the way.
    cmd: readlab stage code
    always_changed: true
    outs:
      - results/code
      - results/parser/.keep
      - results/lm/.keep
      - results/predictor/.keep
      - results/joint/.keep

  prepare:
    foreach: ${corpus}
    do:
      desc: Read and check a corpus, apply its exclusions, and compute its controls.
      cmd: readlab stage prepare ${key}
      params:
        - corpus.${key}
      deps: [results/code/prepare.txt, data]
      outs:
        - results/corpus/${key}/words.parquet
        - results/corpus/${key}/readings.parquet
        - results/corpus/${key}/controls.parquet
        - results/corpus/${key}/controls.json
        - results/corpus/${key}/exclusions.csv
        - metrics/corpus/${key}/counts.json

  check:
    desc: Check the parameters against the corpora, before any long work.
    cmd: readlab stage check
    deps: [params.yaml, results/code/check.txt, results/corpus, data]
    outs: [results/checked.txt]

  withhold:
    foreach: ${jobs.train}
    do:
      desc: List the training sentences that would let a parser see the stimuli.
      cmd: readlab stage withhold ${key}
      params:
        - jobs.train.${key}
        - jobs.settings.parser.${key}.treebank
        - jobs.settings.parser.${key}.text
      deps: [results/checked.txt, results/code/withhold.txt, results/corpus, data]
      outs:
        - results/parser/${key}/withheld.csv
        - results/parser/${key}/withheld.json
        - metrics/parser/${key}/withheld.json

  train:
    foreach: ${jobs.train}
    do:
      desc: Train a parser.
      cmd: readlab stage train ${key}
      params:
        - jobs.settings.parser.${key}.treebank
        - jobs.settings.parser.${key}.features
        - jobs.settings.parser.${key}.labelled
      deps:
        - results/code/train.txt
        - results/parser/${key}/withheld.json
        - conf/features
        - ${item.train}
      outs:
        - results/parser/${key}/model.zip

  evaluate:
    foreach: ${jobs.train}
    do:
      desc: Score a parser on the test split at each k.
      cmd: readlab stage evaluate ${key}
      params:
        - jobs.settings.parser.${key}.treebank
        - jobs.settings.parser.${key}.from_text
        - jobs.settings.parser.${key}.beam.k
      deps:
        - results/code/evaluate.txt
        - results/parser/${key}/model.zip
        - ${item.test}
      outs:
        - metrics/parser/${key}/accuracy.json

  pin:
    foreach: ${jobs.predictors}
    do:
      desc: Record a predictor's settings and its exact version.
      cmd: readlab stage pin ${item.group} ${item.name}
      params:
        - jobs.settings.${item.group}.${item.name}
      deps:
        - results/code/pin.txt
        - results/code/${key}.txt
        - data
        - ${item.reads}
      outs:
        - results/${item.group}/${item.name}/revision.txt
        - results/${item.group}/${item.name}/predictor.json

  predict:
    foreach: ${jobs.predict}
    do:
      desc: Compute a predictor's columns for a corpus's words.
      cmd: readlab stage predict ${item.group} ${item.name} ${item.corpus}
      params:
        - jobs.settings.${item.group}.${item.name}
      deps:
        - results/code/predict.txt
        - results/code/${item.group}-${item.name}.txt
        - results/corpus/${item.corpus}/words.parquet
        - results/${item.group}/${item.name}/revision.txt
        - ${item.reads}
      outs:
        - results/${item.group}/${item.name}/${item.corpus}/predictors.parquet
        - results/${item.group}/${item.name}/${item.corpus}/details

  join:
    foreach: ${jobs.join}
    do:
      desc: Put every predictor's columns in one table.
      cmd: readlab stage join ${item}
      params: [jobs.predict]
      deps:
        - results/code/join.txt
        - results/corpus/${item}
        - results/checked.txt
        - results/parser
        - results/lm
        - results/predictor
      outs:
        - results/joint/all/${item}/predictors.parquet
        - results/joint/all/${item}/details
        - results/joint/all/${item}/words.csv

  analyse:
    foreach: ${jobs.analyse}
    do:
      desc: Run the analyses of a corpus, with one predictor's columns or with them all.
      cmd: readlab stage analyse ${item.group} ${item.corpus} ${item.name}
      params:
        - analysis.${item.group}.${item.corpus}
        - corpus.${item.corpus}
      deps:
        - results/code/analyse.txt
        - results/code/${key}.txt
        - results/corpus/${item.corpus}
        - results/${item.group}/${item.name}/${item.corpus}/predictors.parquet
        - results/${item.group}/${item.name}/${item.corpus}/details
        - ${item.reads}
      outs:
        - results/${item.group}/${item.name}/${item.corpus}/tables
        - results/${item.group}/${item.name}/${item.corpus}/analyses
        - metrics/${item.group}/${item.name}/${item.corpus}.json

  summarise:
    desc: Pick the headline figures, for git, `dvc metrics`, `dvc plots` and `dvc exp show`.
    cmd: readlab stage summarise
    params: [jobs.predictors, jobs.analyse, simulated]
    deps:
      - results/code/summarise.txt
      - metrics
      - results/parser
      - results/lm
      - results/predictor
      - results/joint
    outs:
      - headlines/template.json: {cache: false}
    metrics:
      # A file per figure, since `dvc metrics show` has a row per file.
      - headlines/figures: {cache: false}
    plots:
      - headlines/by_k.json: {cache: false, template: headlines/template.json, x: k, y: value}

  report:
    desc: Write the report, with its figures and tables.
    cmd: readlab stage report
    deps:
      - results/code
      - params.yaml
      - conf
      - data
      - metrics
      - results/corpus
      - results/parser
      - results/lm
      - results/predictor
      - results/joint
    outs: [results/report]

  track:
    desc: Copy to MLflow whatever it lacks, also after a cache hit, a pull or an outage.
    cmd: readlab stage track
    deps: [results/report, headlines/by_k.json]
    always_changed: true
