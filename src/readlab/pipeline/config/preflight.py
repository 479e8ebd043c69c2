"""`readlab check`: finding what would stop the pipeline, in seconds and writing nothing."""

import yaml

from readlab.corpus.loading import load_corpus
from readlab.pipeline.config.checks import check_study
from readlab.pipeline.config.composition import UnconfiguredError, composed, settings_in_force
from readlab.pipeline.config.links import refuse_links
from readlab.pipeline.config.revisions import pinned_revision
from readlab.pipeline.config.schema import Configuration, at_key
from readlab.pipeline.project import PARAMS
from readlab.pipeline.stages.prepare import counts, with_controls

_EDITED = "This describes conf/, which comes into force with `readlab run` or `readlab configure`."


def preflight() -> str:
    """Which settings hold, and what is read and excluded; or an error for the first fault."""
    refuse_links()
    try:
        if not PARAMS.is_file():
            raise UnconfiguredError
        params, origin = settings_in_force()
    except UnconfiguredError:
        params, origin = yaml.safe_load(composed()), _EDITED
    configuration = Configuration.checked(params)
    corpora, words, blocks = {}, {}, [origin]
    for name, settings in configuration.corpus.items():
        corpus, exclusions = load_corpus(settings, settings.controls.language)
        corpora[name], words[name] = with_controls(corpus, settings)[0], corpus.words
        sizes = ", ".join(f"{count:,} {what}" for what, count in counts(corpus).items())
        blocks.append(f"== {name}: {sizes}\n{exclusions.to_string(index=False)}")
    check_study(configuration, corpora, words, thorough=True)
    for model, predictor in configuration.predictors:
        if not (model.trained or predictor.files() or pinned_revision(params, model.key)):
            with at_key(f"{model.family}.{model.variant}"):
                # A model that is to be downloaded must exist.
                predictor.version()
    return "\n\n".join([*blocks, "The study is valid."])
