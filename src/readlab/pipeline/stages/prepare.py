"""Read and check a corpus, apply its exclusions, and compute its controls."""

from readlab.corpus.corpus import Corpus
from readlab.corpus.loading import load_corpus
from readlab.corpus.words import KEY
from readlab.io.columns import plain
from readlab.io.tables import write_table
from readlab.pipeline import project
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.stages.metric_files import ANY_K, write_metrics
from readlab.pipeline.stages.predictor_files import write_columns
from readlab.predictors.base import Column
from readlab.predictors.controls import refuse_other_language, refuse_sentence_column


def run(name: str) -> None:
    settings = TrackedCorpus.checked(project.read_params()["corpus"][name], f"corpus.{name}")
    corpus, exclusions = load_corpus(settings, settings.controls.language)
    controlled, columns = with_controls(corpus, settings)
    # The controls have a file of their own, so that other controls rerun no model.
    controls = controlled.words[[*KEY, *columns]]
    tables = {"words": corpus.words, "readings": corpus.readings, "controls": controls}
    for table_name, table in tables.items():
        table.to_parquet(project.created(project.corpus_file(name, table_name)), index=False)
    write_columns(project.corpus_file(name, "controls").with_suffix(".json"), columns)
    exclusions = exclusions.assign(corpus=name)[["corpus", *exclusions.columns]]
    write_table(exclusions, project.exclusions_file(name))
    write_metrics(project.metrics_file("corpus", name, "counts"), name, {ANY_K: counts(corpus)})


def with_controls(corpus: Corpus, settings: TrackedCorpus) -> tuple[Corpus, dict[str, Column]]:
    """The corpus with the controls that neither of its tables has already, and their columns."""
    if not corpus.has_words:
        return corpus, {}
    words = settings.controls.predict(corpus.words)
    columns = settings.controls.columns()
    added = {name: columns[name] for name in words.columns.drop(corpus.words.columns)}
    for name in corpus.readings.columns:
        if added.pop(plain(name), None) is not None:
            refuse_sentence_column(corpus.readings, name)
    if settings.controls.language and "word_frequency" in added:
        refuse_other_language(words["word"], settings.controls.language)
    return Corpus(words[[*corpus.words, *added]], corpus.readings), added


def counts(corpus: Corpus) -> dict[str, float]:
    readers = corpus.readings["reader"].nunique() if corpus.has_readers else 0
    return {
        "sentences": corpus.words["sentence_id"].nunique(),
        "words": len(corpus.words),
        "readers": readers,
        "readings": len(corpus.readings),
    }
