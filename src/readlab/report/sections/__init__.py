"""The sections of a report. Those of the analyses come from the analyses themselves."""

import logging
from collections.abc import Iterable

from readlab.report.blocks import Section, tables_of
from readlab.report.papers import Paper, with_labels
from readlab.report.sections.accuracy import accuracy
from readlab.report.sections.exclusions import exclusions
from readlab.report.sections.predictors import predictors
from readlab.report.sections.published import comparison
from readlab.report.study import Analysed, Study
from readlab.report.wording import counted, with_models

log = logging.getLogger(__name__)


def result_sections(study: Study, papers: dict[str, Paper]) -> list[Section]:
    sections = []
    for corpus in study.texts:
        own = [_section(a, study, papers.values()) for a in study.analyses if a.corpus == corpus]
        sections += sorted(own, key=lambda section: section.background)
    sections.append(accuracy(study))
    sections += [comparison(name, paper, study) for name, paper in papers.items()]
    sections += [predictors(study), exclusions(study)]
    return [section for section in sections if section.blocks or section.warnings]


def _section(analysed: Analysed, study: Study, papers: Iterable[Paper]) -> Section:
    section = Section.of(analysed, "no result")
    if len(analysed.table):
        labelled, notes = with_labels(analysed, papers)
        section = _own_section(labelled, study)
        section.blocks[:0] = notes
    elif not analysed.failures and not analysed.withheld:
        section.blocks.append("The result has no rows.")
    section.warnings[:0] = [
        f"This analysis FAILED{with_models([variant])}. {message}"
        for variant, message in analysed.failures.items()
    ]
    if analysed.withheld:
        section.blocks.append(
            f"Left out here: {counted(analysed.withheld, 'row')} about a single reader. The "
            "analysis's tables in results/ are whole. To show them too, set `single_readers: true`."
        )
    return section


def _own_section(analysed: Analysed, study: Study) -> Section:
    """The section that the analysis makes. If its code fails, the tables are shown instead, so
    that one analysis cannot keep the others' results from the page."""
    try:
        return analysed.analysis.section(analysed, study)
    except Exception as error:
        log.exception("The section of the analysis %r could not be made.", analysed.name)
        section = Section.of(analysed, "tables only")
        section.warnings.append(f"Its section could not be made ({type(error).__name__}).")
        section.blocks += tables_of(analysed, "The result")
        return section
