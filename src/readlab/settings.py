"""The base of every block of configuration."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Typed, immutable, and refusing a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True)
