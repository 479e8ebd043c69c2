# Each stage lists the code, data and parameters that its outputs depend on, and no more.
stages:
  compose:
    desc: Stop if conf/ has changed and params.yaml has not followed.
    cmd: readlab stage compose
    deps: [conf]
    outs:
      - results/composed.txt: {cache: false}

  check:
    desc: Check the parameters before any long work.
    cmd: readlab stage check
    deps: [params.yaml, results/composed.txt]
    outs: [results/checked.txt]

  prepare:
    foreach: ${corpus}
    do:
      desc: Read a corpus into its two tables.
      cmd: readlab stage prepare ${key}
      params:
        - corpus.${key}
      deps:
        - ${item.folder}
        - results/checked.txt
        - src/readlab/corpus/corpus.py
        - src/readlab/corpus/named
        - src/readlab/corpus/tables
        - src/readlab/corpus/words.py
        - src/readlab/files.py
        - src/readlab/pipeline/stages/prepare.py
      outs:
        - results/corpus/${key}/words.parquet
        - results/corpus/${key}/readings.parquet

  withhold:
    desc: List the training sentences that would let a parser see the stimuli.
    cmd: readlab stage withhold
    params: [treebank.name, treebank.withhold, treebank.similarity, plan.parsed]
    deps:
      - ${treebank.train}
      - results/corpus
      - src/readlab/corpus/leakage.py
      - src/readlab/corpus/treebank
      - src/readlab/corpus/words.py
      - src/readlab/files.py
      - src/readlab/pipeline/metrics.py
      - src/readlab/pipeline/stages/withhold.py
    outs: [results/treebank/withheld.csv, results/treebank/withheld.json]
    metrics:
      - metrics/withheld.json: {cache: false}

  train:
    foreach: ${plan.parsers}
    do:
      desc: Train a parser and its tagger.
      cmd: readlab stage train ${item}
      params:
        - parser.${item}.features
        - parser.${item}.labelled
      deps:
        - ${treebank.train}
        - conf/features
        - results/treebank/withheld.json
        - src/readlab/corpus/treebank
        - src/readlab/files.py
        - src/readlab/parser/model
        - src/readlab/parser/training
        - src/readlab/pipeline/stages/train.py
      outs:
        - results/parser/${item}/model.zip

  evaluate:
    foreach: ${plan.parsers}
    do:
      desc: Score a parser on the test split at each k.
      cmd: readlab stage evaluate ${item}
      params:
        - beam.k
        - treebank.name
        - parser.${item}.from_text
      deps:
        - ${treebank.test}
        - results/parser/${item}/model.zip
        - src/readlab/corpus/treebank
        - src/readlab/files.py
        - src/readlab/parser/evaluation.py
        - src/readlab/parser/model
        - src/readlab/pipeline/metrics.py
        - src/readlab/pipeline/stages/evaluate.py
      metrics:
        - metrics/parser/${item}/accuracy.json: {cache: false}

  annotate:
    matrix:
      corpus: ${plan.parsed}
      parser: ${plan.parsers}
    desc: Tokenise and annotate the stimuli.
    cmd: readlab stage annotate ${item.corpus} ${item.parser}
    params:
      - parser.${item.parser}.from_text
    deps:
      - ${treebank.train}
      - results/corpus/${item.corpus}/words.parquet
      - results/parser/${item.parser}/model.zip
      - results/treebank/withheld.json
      - src/readlab/corpus/leakage.py
      - src/readlab/corpus/treebank
      - src/readlab/corpus/words.py
      - src/readlab/files.py
      - src/readlab/parser/annotation.py
      - src/readlab/parser/model
      - src/readlab/pipeline/stages/annotate.py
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
      - results/corpus/${item.corpus}/words.parquet
      - results/parser/${item.parser}/model.zip
      - results/parser/${item.parser}/${item.corpus}/tokens.parquet
      - src/readlab/corpus/treebank
      - src/readlab/corpus/words.py
      - src/readlab/parser/model
      - src/readlab/parser/predictors
      - src/readlab/pipeline/stages/parse.py
    outs:
      - results/parser/${item.parser}/${item.corpus}/predictors.parquet

  fit:
    matrix:
      corpus: ${plan.parsed}
      parser: ${plan.parsers}
    desc: Run the analyses of a parser's predictors.
    cmd: readlab stage analyse parser ${item.corpus} ${item.parser}
    params:
      - analysis.parser.${item.corpus}
    deps:
      - results/corpus/${item.corpus}
      - results/parser/${item.parser}/${item.corpus}/predictors.parquet
      - src/readlab/analysis
      - src/readlab/corpus/controls.py
      - src/readlab/corpus/corpus.py
      - src/readlab/corpus/words.py
      - src/readlab/pipeline/metrics.py
      - src/readlab/pipeline/stages/analyse.py
      - src/readlab/stats
    outs:
      - results/parser/${item.parser}/${item.corpus}/tables
    metrics:
      - metrics/parser/${item.parser}/${item.corpus}.json: {cache: false}

  pin:
    foreach: ${plan.lms}
    do:
      desc: Record a language model's exact version.
      cmd: readlab stage pin ${item}
      params:
        - lm.${item}.model
        - lm.${item}.revision
      deps:
        - data
        - results/checked.txt
        - src/readlab/files.py
        - src/readlab/lm/revision.py
        - src/readlab/pipeline/stages/pin.py
      outs:
        - results/lm/${item}/revision.txt

  score:
    matrix:
      corpus: ${plan.scored}
      lm: ${plan.lms}
    desc: Compute saliency and attention.
    cmd: readlab stage score ${item.corpus} ${item.lm}
    params:
      - lm.${item.lm}
    deps:
      - results/corpus/${item.corpus}/words.parquet
      - results/lm/${item.lm}/revision.txt
      - src/readlab/corpus/words.py
      - src/readlab/lm
      - src/readlab/pipeline/stages/score.py
    outs:
      - results/lm/${item.lm}/${item.corpus}/predictors.parquet

  correlate:
    matrix:
      corpus: ${plan.scored}
      lm: ${plan.lms}
    desc: Run the analyses of a language model's predictors.
    cmd: readlab stage analyse lm ${item.corpus} ${item.lm}
    params:
      - analysis.lm.${item.corpus}
    deps:
      - results/corpus/${item.corpus}
      - results/lm/${item.lm}/${item.corpus}/predictors.parquet
      - src/readlab/analysis
      - src/readlab/corpus/controls.py
      - src/readlab/corpus/corpus.py
      - src/readlab/corpus/words.py
      - src/readlab/pipeline/metrics.py
      - src/readlab/pipeline/stages/analyse.py
      - src/readlab/stats
    outs:
      - results/lm/${item.lm}/${item.corpus}/tables
    metrics:
      - metrics/lm/${item.lm}/${item.corpus}.json: {cache: false}

  contrast:
    foreach: ${plan.contrasted}
    do:
      desc: Run the analyses that set the language models against each other.
      cmd: readlab stage analyse contrast ${item} lms
      params:
        - analysis.contrast.${item}
        - plan.lms
      deps:
        - results/corpus/${item}
        - results/lm
        - src/readlab/analysis
        - src/readlab/corpus/controls.py
        - src/readlab/corpus/corpus.py
        - src/readlab/corpus/words.py
        - src/readlab/pipeline/metrics.py
        - src/readlab/pipeline/stages/analyse.py
        - src/readlab/stats
      outs:
        - results/contrast/lms/${item}/tables
      metrics:
        - metrics/contrast/lms/${item}.json: {cache: false}

  track:
    desc: Copy to MLflow whatever it lacks, also after a cache hit, a pull or an outage.
    cmd: readlab stage track
    deps: [metrics]
    always_changed: true
