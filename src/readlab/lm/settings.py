"""How importance is computed. The defaults are those of Hollenstein and Beinborn (2021)."""

from typing import Literal

from pydantic import Field

from readlab.settings import Settings


class Method(Settings):
    """Everything, apart from the model and the text, that a score depends on.

    `gradient` is the vector whose norm scores a token: the gradient for its one-hot input or for
    its embedding, the latter times the embedding, or that integrated from a zero embedding in
    `steps` steps. `masking` hides just the predicted token, or its whole word. `attention_layer`
    counts from 1, or from -1 for the last.
    """

    gradient: Literal["one_hot", "embedding", "times_input", "integrated"] = "one_hot"
    steps: int = Field(default=20, ge=1, le=1000)
    masking: Literal["token", "word"] = "token"
    attention_layer: int = -1
    precision: Literal["float32", "bfloat16"] = "float32"
