"""Run the configured analyses on a corpus, with one predictor's columns or with them all.

An analysis that fails is recorded as such, so that the others' results still reach the report.
"""

from readlab.analysis.kinds import as_analysis
from readlab.analysis.running import run_analyses
from readlab.pipeline import project
from readlab.pipeline.config.corpus import TrackedCorpus
from readlab.pipeline.stages.analysis_files import read_outcomes, write_outcomes
from readlab.pipeline.stages.corpus_files import prepared_corpus
from readlab.pipeline.stages.metric_files import width_label, write_metrics
from readlab.pipeline.stages.predictor_files import read_predictions
from readlab.report.study import owner_column


def run(group: str, corpus: str, variant: str) -> None:
    params = project.read_params()
    analyses = {name: as_analysis(each) for name, each in params["analysis"][group][corpus].items()}
    context = TrackedCorpus.checked(params["corpus"][corpus]).controls.context
    folder = project.predictor_folder(group, variant, corpus)
    outcomes = run_analyses(analyses, prepared_corpus(corpus), read_predictions(folder), context)
    labels = {"corpus": corpus} | ({} if group == project.JOINT else {owner_column(group): variant})
    write_outcomes(folder, outcomes, labels)
    metrics = {width_label(k): figures for k, figures in read_outcomes(folder).figures.items()}
    write_metrics(project.metrics_file(group, variant, corpus), corpus, metrics)
