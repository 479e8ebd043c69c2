"""The sections of a report, a module for each kind."""

from collections.abc import Callable

from readlab.report.blocks import Section
from readlab.report.papers import Paper, with_labels
from readlab.report.sections import correlations, descriptive, profiles
from readlab.report.sections.accuracy import accuracy
from readlab.report.sections.exclusions import exclusions
from readlab.report.sections.published import comparison
from readlab.report.sections.ranking import ranking
from readlab.report.sections.regression import regression
from readlab.report.sections.robustness import robustness
from readlab.report.study import Analysed, Study

BY_KIND: dict[str, Callable[[Analysed, Study], Section]] = {
    "regression": regression,
    "ranking": ranking,
    "robustness": robustness,
    "fixation_correlations": correlations.with_fixations,
    "lexical_correlations": correlations.lexical,
    "paired_correlations": correlations.paired,
    "importance_profile": profiles.profile,
    "word_correlations": descriptive.word_correlations,
    "paired_test": descriptive.paired_test,
    "log_means": descriptive.log_means,
}


def result_sections(study: Study, papers: dict[str, Paper]) -> list[Section]:
    sections = []
    for analysed in sorted(study.analyses, key=lambda analysed: _place(analysed, study)):
        labelled, notes = with_labels(analysed, papers.values())
        section = BY_KIND.get(analysed.settings["kind"], descriptive.listing)(labelled, study)
        section.blocks[:0] = notes
        sections.append(section)
    sections.append(accuracy(study))
    sections += [comparison(name, paper, study) for name, paper in papers.items()]
    return [section for section in [*sections, exclusions(study)] if section.blocks]


def _place(analysed: Analysed, study: Study) -> tuple[int, bool]:
    """By corpus. A regression that names no term to `report` gives way, if another one does."""
    others = [other for other in study.analyses if other.corpus == analysed.corpus]
    background = analysed.settings["kind"] == "regression" and not analysed.settings.get("report")
    return (
        list(study.texts).index(analysed.corpus),
        background and any(other.settings.get("report") for other in others),
    )
