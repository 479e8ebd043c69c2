"""What `readlab run` and `readlab export` do."""

import logging
from pathlib import Path

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError, unknown
from readlab.pipeline.config.plan import predictors
from readlab.pipeline.project import REPORT, read_params
from readlab.predictors.widths import main_width

log = logging.getLogger(__name__)


def run_project(mirror: Path | None) -> bool:
    """Configure, reproduce and print the results. Tell whether all went well."""
    from readlab.pipeline.config.composition import configure
    from readlab.pipeline.sweep.working_copy import repro
    from readlab.pipeline.tracking.summary import summary

    configure()
    if (jobs := read_params()["jobs"])["train"]:
        from readlab.pipeline.config.training import fetch_treebanks

        fetch_treebanks(jobs, mirror)
    succeeded = repro(Path())
    try:
        # If only an analysis or the logging failed, there are results to print.
        print(summary())
    except ReadlabError:
        if succeeded:
            raise
        return False
    log.info("\nThe report is %s", REPORT / "index.html")
    return succeeded


def project_table(corpus: str | None, k: int | None, only_words: bool) -> pd.DataFrame:
    """A corpus's readings after exclusions, or its words, with the controls and all predictors."""
    from readlab.pipeline.stages.corpus_files import prepared_corpus
    from readlab.pipeline.stages.join import joined_predictions
    from readlab.pipeline.status import current_settings

    params, origin = current_settings()
    log.info("%s", origin)
    if corpus is None and len(params["corpus"]) > 1:
        raise ReadlabError(f"Name one of the corpora: {', '.join(params['corpus'])}.")
    corpus = corpus or next(iter(params["corpus"]))
    if corpus not in params["corpus"]:
        raise unknown("corpus", corpus, params["corpus"])
    widths = [k for model in predictors(params) if corpus in model.read for k in model.widths]
    if k is not None and k not in widths:
        raise unknown("beam width", str(k), widths)
    prepared = prepared_corpus(corpus)
    if only_words and not prepared.has_words:
        raise ReadlabError(f"The corpus {corpus} has no words. Leave out --words.")
    width = k or (main_width(widths) if widths else None)
    predicted = joined_predictions(params, corpus, prepared.words, width).table
    words = prepared.words.merge(predicted, on=KEY, validate="one_to_one")
    if only_words or prepared.readings.empty:
        return words
    return Corpus(words, prepared.readings).joined()
