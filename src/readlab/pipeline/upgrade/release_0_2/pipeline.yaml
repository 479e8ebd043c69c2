# readlab's pipeline. What it runs on is set in conf/, so there is nothing to edit here.
stages:
  code:
    desc: Record the code of each stage, so that an edit or an upgrade of readlab reruns it.
    # Stages depend on whole folders, so what is no longer configured is first moved out of them.
    cmd: [readlab stage code, readlab stage tidy]
    always_changed: true
    outs: [results/code, results/parser/.keep, results/lm/.keep, results/joint/.keep]

  compose:
    desc: Stop if conf/ has changed and params.yaml has not followed.
    cmd: readlab stage compose
    deps: [conf]
    outs:
      - results/composed.txt: {cache: false}

  prepare:
    foreach: ${corpus}
    do:
      desc: Read and check a corpus, apply its exclusions, and compute its controls.
      cmd: readlab stage prepare ${key}
      params:
        - corpus.${key}
      deps: [results/composed.txt, results/code/prepare.txt, data]
      outs:
        - results/corpus/${key}/words.parquet
        - results/corpus/${key}/readings.parquet
        - results/corpus/${key}/controls.parquet
        - results/corpus/${key}/exclusions.csv
        - metrics/corpus/${key}/counts.json

  check:
    desc: Check the parameters against the corpora, before any long work.
    cmd: readlab stage check
    deps: [params.yaml, results/code/check.txt, results/corpus]
    outs: [results/checked.txt]

  pin:
    foreach: ${plan.lms}
    do:
      desc: Record a language model's exact version.
      cmd: readlab stage pin ${item}
      params:
        - lm.${item}
      deps: [results/checked.txt, results/code/pin.txt, data]
      outs:
        - results/lm/${item}/revision.txt

  withhold:
    foreach: ${plan.parsers}
    do:
      desc: List the training sentences that would let a parser see the stimuli.
      cmd: readlab stage withhold ${item}
      params:
        - treebank
        - plan.parsed
        - parser.${item}
      deps:
        - results/checked.txt
        - results/code/withhold.txt
        - results/corpus
        - ${treebank.train}
      outs:
        - results/parser/${item}/withheld.csv
        - results/parser/${item}/withheld.json
        - metrics/parser/${item}/withheld.json

  train:
    foreach: ${plan.parsers}
    do:
      desc: Train a parser and its tagger.
      cmd: readlab stage train ${item}
      params:
        - treebank
        - parser.${item}.features
        - parser.${item}.labelled
      deps:
        - results/code/train.txt
        - results/parser/${item}/withheld.json
        - conf/features
        - ${treebank.train}
      outs:
        - results/parser/${item}/model.zip

  evaluate:
    foreach: ${plan.parsers}
    do:
      desc: Score a parser on the test split at each k.
      cmd: readlab stage evaluate ${item}
      params:
        - beam.k
        - treebank
        - parser.${item}.from_text
      deps:
        - results/code/evaluate.txt
        - results/parser/${item}/model.zip
        - ${treebank.test}
      outs:
        - metrics/parser/${item}/accuracy.json

  annotate:
    matrix:
      corpus: ${plan.parsed}
      parser: ${plan.parsers}
    desc: Tokenise and annotate the stimuli.
    cmd: readlab stage annotate ${item.corpus} ${item.parser}
    params:
      - treebank
      - parser.${item.parser}
    deps:
      - results/code/annotate.txt
      - results/corpus/${item.corpus}/words.parquet
      - results/parser/${item.parser}/model.zip
      - results/parser/${item.parser}/withheld.json
      - ${treebank.train}
    outs:
      - results/parser/${item.parser}/${item.corpus}/tokens.parquet

  parse:
    matrix:
      corpus: ${plan.parsed}
      parser: ${plan.parsers}
    desc: Compute surprisal and memory costs at each k.
    cmd: readlab stage parse ${item.corpus} ${item.parser}
    params: [beam]
    deps:
      - results/code/parse.txt
      - results/corpus/${item.corpus}/words.parquet
      - results/parser/${item.parser}/model.zip
      - results/parser/${item.parser}/${item.corpus}/tokens.parquet
    outs:
      - results/parser/${item.parser}/${item.corpus}/predictors.parquet

  fit:
    matrix:
      corpus: ${plan.fitted}
      parser: ${plan.parsers}
    desc: Run the analyses of a parser's predictors.
    cmd: readlab stage analyse parser ${item.corpus} ${item.parser}
    params:
      - analysis.parser.${item.corpus}
      - corpus.${item.corpus}
    deps:
      - results/code/analyse.txt
      - results/corpus/${item.corpus}
      - results/parser/${item.parser}/${item.corpus}/predictors.parquet
    outs:
      - results/parser/${item.parser}/${item.corpus}/tables
      - metrics/parser/${item.parser}/${item.corpus}.json

  score:
    matrix:
      corpus: ${plan.scored}
      lm: ${plan.lms}
    desc: Compute a language model's surprisal, or its saliency and attention.
    cmd: readlab stage score ${item.corpus} ${item.lm}
    params:
      - lm.${item.lm}
    deps:
      - results/code/score.txt
      - results/corpus/${item.corpus}/words.parquet
      - results/lm/${item.lm}/revision.txt
    outs:
      - results/lm/${item.lm}/${item.corpus}/predictors.parquet

  correlate:
    matrix:
      corpus: ${plan.correlated}
      lm: ${plan.lms}
    desc: Run the analyses of a language model's predictors.
    cmd: readlab stage analyse lm ${item.corpus} ${item.lm}
    params:
      - analysis.lm.${item.corpus}
      - corpus.${item.corpus}
    deps:
      - results/code/analyse.txt
      - results/corpus/${item.corpus}
      - results/lm/${item.lm}/${item.corpus}/predictors.parquet
    outs:
      - results/lm/${item.lm}/${item.corpus}/tables
      - metrics/lm/${item.lm}/${item.corpus}.json

  join:
    foreach: ${plan.joined}
    do:
      desc: Put every model's predictors in one table.
      cmd: readlab stage join ${item}
      params: [plan]
      deps:
        - results/code/join.txt
        - results/corpus/${item}
        - results/checked.txt
        - results/parser
        - results/lm
      outs:
        - results/joint/all/${item}/predictors.parquet
        - results/joint/all/${item}/words.csv

  analyse:
    foreach: ${plan.joined}
    do:
      desc: Run the analyses of all predictors together.
      cmd: readlab stage analyse joint ${item} all
      params:
        - analysis.joint.${item}
        - corpus.${item}
      deps:
        - results/code/analyse.txt
        - results/corpus/${item}
        - results/joint/all/${item}/predictors.parquet
      outs:
        - results/joint/all/${item}/tables
        - metrics/joint/all/${item}.json

  summarise:
    desc: Pick the headline figures, for git, `dvc metrics`, `dvc plots` and `dvc exp show`.
    cmd: readlab stage summarise
    params: [plan, beam.k, simulated]
    deps: [results/code/summarise.txt, metrics]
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
      - results/code/report.txt
      - params.yaml
      - conf
      - data
      - metrics
      - results/corpus
      - results/parser
      - results/lm
      - results/joint
    outs: [results/report]

  track:
    desc: Copy to MLflow whatever it lacks, also after a cache hit, a pull or an outage.
    cmd: readlab stage track
    deps: [results/report]
    always_changed: true
