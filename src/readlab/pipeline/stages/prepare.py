"""Read and check a corpus, apply its exclusions, and compute its controls."""

from pathlib import Path

from readlab.corpus.corpus import Corpus
from readlab.corpus.inputs import read_words
from readlab.corpus.loading import load_corpus
from readlab.corpus.words import KEY
from readlab.io.columns import plain
from readlab.pipeline import project
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.stages.metric_files import ANY_K, write_metrics
from readlab.predictors.controls import controls, refuse_other_language, refuse_sentence_column


def run(name: str) -> None:
    settings = TrackedCorpus.checked(project.read_params()["corpus"][name], f"corpus.{name}")
    corpus, exclusions = load_corpus(settings)
    added = with_controls(corpus, settings).words.drop(columns=corpus.words.columns.difference(KEY))
    # The controls have a file of their own, so that other controls rerun no model.
    tables = {"words": corpus.words, "readings": corpus.readings, "controls": added}
    for table_name, table in tables.items():
        table.to_parquet(project.created(project.corpus_file(name, table_name)), index=False)
    exclusions = exclusions.assign(corpus=name)[["corpus", *exclusions.columns]]
    exclusions.to_csv(project.exclusions_file(name), index=False, lineterminator="\n")
    write_metrics(project.metrics_file("corpus", name, "counts"), name, {ANY_K: counts(corpus)})


def with_controls(corpus: Corpus, settings: TrackedCorpus) -> Corpus:
    """The corpus with the controls that neither of its tables has already."""
    source = settings.controls.counts_from
    reference = read_words(Path(source)) if source else None
    language = settings.controls.language
    words = controls(corpus.words, language=language, counts_from=reference)
    added = words.columns.difference(corpus.words.columns)
    theirs = [name for name in corpus.readings.columns if plain(name) in added]
    for name in theirs:
        refuse_sentence_column(corpus.readings, name)
    shadowed = [plain(name) for name in theirs]
    if language and "word_frequency" in added.difference(shadowed):
        refuse_other_language(words["word"], language)
    return Corpus(words.drop(columns=shadowed), corpus.readings)


def counts(corpus: Corpus) -> dict[str, float]:
    return {
        "sentences": corpus.words["sentence_id"].nunique(),
        "words": len(corpus.words),
        "readers": corpus.readings["reader"].nunique(),
        "readings": len(corpus.readings),
    }
