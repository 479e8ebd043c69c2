"""`readlab check`: all that the pipeline checks first, on conf/ and data/, writing nothing."""

import yaml

from readlab.corpus.loading import load_corpus
from readlab.lm.revision import exact_revision
from readlab.pipeline.config.checks import check_study
from readlab.pipeline.config.composition import composed
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.stages.prepare import counts, with_controls


def preflight() -> str:
    """What was read and excluded, or an error for the first fault."""
    configuration = Configuration.checked(yaml.safe_load(composed()))
    corpora, blocks = {}, []
    for name, settings in configuration.corpus.items():
        corpus, exclusions = load_corpus(settings)
        corpora[name] = with_controls(corpus, settings)
        sizes = ", ".join(f"{count:,} {what}" for what, count in counts(corpus).items())
        blocks.append(f"== {name}: {sizes}\n{exclusions.to_string(index=False)}")
    check_study(configuration, corpora)
    for lm in configuration.lm.values():
        exact_revision(lm.model, lm.revision)
    return "\n\n".join([*blocks, "The study is valid. Next: readlab configure && dvc repro"])
