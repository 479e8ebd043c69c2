"""Finding a study's faults before any long work."""

import logging
from collections.abc import Mapping

import pandas as pd

from readlab.analysis.base import Analysis
from readlab.analysis.running import refuse_taken_names
from readlab.analysis.trial import check_columns, try_analysis
from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.pipeline.config.plan import Model, joint_name
from readlab.pipeline.config.schema import Configuration, at_key
from readlab.pipeline.project import JOINT
from readlab.predictors.base import Column, Predictions, Predictor
from readlab.predictors.spillover import source_column

log = logging.getLogger(__name__)


def check_study(
    configuration: Configuration,
    corpora: Mapping[str, Corpus],
    words: Mapping[str, pd.DataFrame],
    thorough: bool = False,
) -> None:
    """Refuse a file that is absent, and a column that a predictor or an analysis would not find.

    `corpora` have their controls. `words` lack them, since that is how predictors get them.
    A `thorough` check also runs the predictors that are quick, and tries each analysis.
    """
    if configuration.jobs["train"]:
        from readlab.pipeline.config.training import check_treebanks

        check_treebanks(configuration.jobs, thorough)
    for group, analyses in configuration.analysis.items():
        if analyses and group != JOINT and not configuration.jobs["settings"][group]:
            log.warning("analysis.%s does not run, since `%s` lists nothing.", group, group)
    for name, corpus in corpora.items():
        known = {
            (model.family, model.variant): _known(model, predictor, words[name], name, thorough)
            for model, predictor in configuration.predictors
            if name in model.read
        }
        scopes = [(group, {"": own}) for (group, _), own in known.items()]
        for group, given in [*scopes, (JOINT, {key[1]: own for key, own in known.items()})]:
            for label, analysis in configuration.analysis.get(group, {}).get(name, {}).items():
                with at_key(f"analysis.{group}.{name}.{label}"):
                    ready, awaited = _with_predictors(analysis, corpus, given)
                    if thorough:
                        context = configuration.corpus[name].controls.context
                        try_analysis(analysis, ready, awaited, context)
                    else:
                        check_columns(analysis, ready, awaited)


def _known(
    model: Model, predictor: Predictor, words: pd.DataFrame, name: str, thorough: bool
) -> Predictions:
    """A predictor's columns, with their values if it has been run."""
    with at_key(f"{model.family}.{model.variant}, on the corpus {name}"):
        if words.empty:
            raise ReadlabError("The corpus has no words. Name the others under `corpora`.")
        for path in [] if model.trained else predictor.files():
            if not path.exists():
                raise ReadlabError(f"There is no {path}.")
        if thorough and not predictor.slow:
            return predictor.predictions(words)
        return Predictions(words[KEY], predictor.columns_on(words))


def _with_predictors(
    analysis: Analysis, corpus: Corpus, given: dict[str, Predictions]
) -> tuple[Corpus, dict[str, Column]]:
    """The corpus with the predictors' values that are known, and the columns that are to come.

    `given` has the predictors by name. The name is empty if the analysis sees just that one.
    """
    own = {plain(name) for name in [*corpus.words, *corpus.readings]}
    read = {source_column(name) for name in analysis.columns() if "*" not in name}
    words, awaited = corpus.words, dict[str, Column]()
    for predictor, each in given.items():
        names = {name: joint_name(name, predictor) if predictor else name for name in each.columns}
        refuse_taken_names(corpus, names.values())
        words = words.assign(
            **{new: each.table[old] for old, new in names.items() if old in each.table}
        )
        awaited |= {new: each.columns[old] for old, new in names.items() if old not in each.table}
        if not each.columns:
            # Only running it will tell its columns, so any name that it could give is taken as one.
            ending = plain(joint_name("", predictor)) if predictor else ""
            possible = [n for n in read if plain(n).endswith(ending) and plain(n) not in own]
            awaited |= dict.fromkeys(possible, Column())
    return Corpus(words, corpus.readings), awaited
