"""What was read, and what was left out of the corpora and the treebank."""

import pandas as pd

from readlab.report.blocks import Section, Table
from readlab.report.study import Study


def exclusions(study: Study) -> Section:
    steps = pd.concat([text.exclusions for text in study.texts.values()], ignore_index=True)
    section = Section("exclusions", "Data and exclusions")
    section.blocks = [
        Table("counts", "The corpora, after exclusions.", study.counts()),
        Table("steps", "What each step excluded, in order. A model may drop further rows.", steps),
    ]
    if len(study.withheld):
        caption = (
            "Sentences withheld from training: by document, or as equal or near to a stimulus."
        )
        section.blocks.append(Table("withheld", caption, study.withheld))
    return section
