"""How importance and surprisal are computed."""

from typing import Literal

from pydantic import Field

from readlab.settings import Settings

Precision = Literal["float32", "bfloat16"]


class _Reading(Settings):
    """How a model reads, for importance and surprisal alike.

    With `natural` spacing, rows are joined as the reader saw them (see `corpus.display`). With
    `always`, there is a space between all rows.
    """

    spacing: Literal["natural", "always"] = "natural"
    precision: Precision = "float32"


class Method(_Reading):
    """Everything, apart from the model and the text, that importance depends on. The defaults are
    those of Hollenstein and Beinborn (2021).

    `gradient` is the vector whose norm scores a token: the gradient for its one-hot input or for
    its embedding, the latter times the embedding, or that integrated from a zero embedding in
    `steps` steps. `masking` hides just the predicted token, or its whole word. `attention_layer`
    counts from 1, or from -1 for the last.
    """

    gradient: Literal["one_hot", "embedding", "times_input", "integrated"] = "one_hot"
    steps: int = Field(default=20, ge=1, le=1000)
    masking: Literal["token", "word"] = "token"
    attention_layer: int = -1


class SurprisalMethod(_Reading):
    """Everything, apart from the model and the text, that surprisal and entropy depend on.

    `context` is what the model reads: the word's sentence, or its whole text. By default it is the
    text where the words have a `text_id`. `boundary_correction` gives the probability of a space to
    the word before it. `window` is the most tokens that are read at once, by default the model's
    own limit. Past it, a left-to-right model's window shares the part `overlap` of its tokens with
    the next.
    """

    context: Literal["sentence", "text"] | None = None
    boundary_correction: bool = True
    unit: Literal["bits", "nats"] = "bits"
    window: int | None = Field(default=None, ge=4)
    overlap: float = Field(default=0.5, ge=0, le=1)
