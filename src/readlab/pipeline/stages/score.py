"""Compute a language model's surprisal, or its saliency and attention, for a corpus's words."""

from readlab.corpus.words import KEY
from readlab.lm.importance import importance
from readlab.lm.surprisal import surprisal
from readlab.pipeline import project
from readlab.pipeline.config.lm import LanguageModelSettings
from readlab.pipeline.stages.model_input import shown_words


def run(corpus: str, lm: str) -> None:
    settings = LanguageModelSettings.checked(project.read_params()["lm"][lm])
    model, revision = settings.model, project.revision_file(lm).read_text()
    words = shown_words(corpus, settings.text)
    folder = project.predictor_folder("lm", lm, corpus)
    checkpoint = folder / "checkpoint.sqlite"
    looks_ahead = []
    if "surprisal" in settings.predictors:
        words = surprisal(words, model, revision=revision, **settings.method("surprisal"))
        looks_ahead += ["lm_surprisal", "lm_entropy"] if words.attrs["looks_ahead"] else []
    if "importance" in settings.predictors:
        method = settings.method("importance")
        words = importance(words, model, revision=revision, checkpoint=checkpoint, **method)
        # In a left-to-right model too, a word's importance is that for the words after it.
        looks_ahead += ["saliency", "attention"]
    predictors = words[[*KEY, "word", *dict.fromkeys(settings.columns())]]
    predictors.attrs = {"looks_ahead": looks_ahead}
    predictors.to_parquet(project.created(folder / "predictors.parquet"), index=False)
    checkpoint.unlink(missing_ok=True)
