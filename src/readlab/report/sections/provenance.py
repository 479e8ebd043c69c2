"""Where the results come from, and whom to cite for them."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from readlab.report.blocks import Section, Table
from readlab.report.study import Study
from readlab.report.wording import listed

_SOURCES = Path(__file__).parent / "citations.yaml"


def provenance(study: Study) -> Section:
    section = Section("provenance", "Provenance")
    caption = "The data, the models, and the software that was installed when this was written."
    section.blocks = [Table("versions", caption, study.versions)]
    return section


def citations(study: Study, papers: Iterable[str]) -> Section:
    """The sources of what the study used, and the citations of the `papers` that it is beside."""
    sources = yaml.safe_load(_SOURCES.read_bytes())
    known = {topic for source in sources for topic in source["for"]}
    of_analyses = {each for analysed in study.analyses for each in analysed.analysis.citations}
    used = of_analyses.union(study.topics)
    owed = {source["citation"] for source in sources if used.intersection(source["for"])}
    # An analysis may give a citation in full instead of a topic.
    owed = owed.union(papers, study.citations, of_analyses - known)
    section = Section("citations", "Citations owed", blocks=[*sorted(owed)])
    lacking = [words for topic, words in study.topics.items() if words and topic not in known]
    if lacking and not study.configuration["simulated"]:
        section.blocks.append(f"readlab knows no citation for {listed(lacking)}. Add your own.")
    return section
