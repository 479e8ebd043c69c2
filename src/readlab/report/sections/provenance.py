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
    materials, methods = _materials(study), _methods(study)
    used = {*materials.values(), *methods}
    owed = {source["citation"] for source in sources if used.intersection(source["for"])}
    section = Section("citations", "Citations owed", blocks=[*sorted(owed.union(papers))])
    known = {name for source in sources for name in source["for"]}
    lacking = [what for what, name in materials.items() if name not in known]
    if lacking and not study.configuration["simulated"]:
        section.blocks.append(f"readlab knows no citation for {listed(lacking)}. Add your own.")
    return section


def _materials(study: Study) -> dict[str, str]:
    """Each corpus, treebank and language model, with the name that its citations are for."""
    settings, plan = study.configuration, study.configuration["plan"]
    materials = {
        f"the corpus {name}": f"corpus {corpus.get('format')}"
        for name, corpus in settings["corpus"].items()
    }
    if plan["parsers"]:
        name = settings["treebank"].get("name", "treebank")
        materials[f"the treebank {name}"] = f"treebank {name}"
    for model in (settings["lm"][lm]["model"] for lm in plan["lms"]):
        materials[f"the model {model}"] = f"model {model.rpartition('/')[2]}"
    return materials


def _methods(study: Study) -> set[str]:
    settings, plan = study.configuration, study.configuration["plan"]
    methods = {analysed.settings["kind"] for analysed in study.analyses}
    methods |= {"parser"} if plan["parsers"] else set()
    for lm in (settings["lm"][name] for name in plan["lms"]):
        predictors = lm.get("predictors", ["importance"])
        methods |= {"lm", *predictors}
    languages = [
        corpus.get("controls", {}).get("language") for corpus in settings["corpus"].values()
    ]
    languages += [analysed.settings.get("language") for analysed in study.analyses]
    return methods | ({"wordfreq"} if any(languages) else set())
