"""A model's finished figures and tables, from its training and from its analyses."""

from collections import defaultdict
from dataclasses import dataclass, field

from readlab.pipeline import project
from readlab.pipeline.config.plan import Model
from readlab.pipeline.stages.analysis_files import read_outcomes
from readlab.pipeline.stages.metric_files import read_metrics, width_label

# The start of the names of each file's figures, and the figures of training that are headlines.
_PREFIXES = {"accuracy": "", "withheld": "treebank/"}
_HEADLINES = ("uas", "las", "perplexity", "treebank/withheld")


@dataclass
class Results:
    """`figures` are all the numbers, and `headlines` the few by which runs are compared. `marks`
    say what is amiss with a figure's fit. `tables` are the CSV texts that may be shared."""

    figures: dict[str, float] = field(default_factory=dict)
    headlines: dict[str, float] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    not_converged: list[str] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)


def model_results(model: Model, tables: bool = False) -> dict[int | None, Results]:
    """The results at each k that has any, and under None those that do not depend on k."""
    found: dict[int | None, Results] = defaultdict(Results, {None: Results()})
    for name, path in model.own_metrics().items():
        metrics = read_metrics(path)
        for k in [k for k in [None, *model.widths] if width_label(k) in metrics]:
            figures = {_PREFIXES[name] + key: x for key, x in metrics[width_label(k)].items()}
            found[k].figures |= figures
            found[k].headlines |= {key: x for key, x in figures.items() if key in _HEADLINES}
    if model.trained and tables:
        found[None].tables["withheld.csv"] = project.withheld_file(model.variant).read_text("utf-8")
    for corpus in model.analysed:
        outcomes = read_outcomes(model.folder(corpus))
        parts = {name: getattr(outcomes, name) for name in ("figures", "headlines", "marks")}
        for name, by_width in (parts | ({"tables": outcomes.tables()} if tables else {})).items():
            for k, values in by_width.items():
                getattr(found[k], name).update({f"{corpus}/{key}": x for key, x in values.items()})
        for k, fits in outcomes.not_converged.items():
            found[k].not_converged += [f"{corpus}/{fit}" for fit in fits]
    return {k: found[k] for k in [None, *model.widths] if k in found}


def failures(models: list[Model]) -> dict[str, str]:
    """The message of each analysis that failed, by its key in the configuration."""
    return {
        f"analysis.{model.family}.{corpus}.{name}"
        + f", with {model.variant}" * (not model.is_joint): message
        for model in models
        for corpus in model.analysed
        for name, message in read_outcomes(model.folder(corpus)).failures.items()
    }
