"""Write the report: one page, with its figures and tables as files."""

import logging
import shutil

from readlab.pipeline import project
from readlab.pipeline.stages.report_input import read_papers, read_study
from readlab.report.page import write_report

log = logging.getLogger(__name__)


def run() -> None:
    study, papers = read_study(project.read_params()), read_papers()
    shutil.rmtree(project.REPORT, ignore_errors=True)
    write_report(study, papers, project.REPORT)
    log.info("The report is %s", project.REPORT / "index.html")
