"""The base of every block of configuration."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from readlab.errors import ReadlabError, unknown

_HEADING = "The settings have faults:"


class Settings(BaseModel):
    """Typed, immutable, and refusing a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in values if isinstance(values, dict) else []:
            if key not in known:
                raise unknown("setting", str(key), known)
        return values

    @classmethod
    def checked(cls, values: dict[str, Any], place: str = "") -> Self:
        """The settings, or an error that names each fault. `place` is the key that holds them."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = []
            for fault in error.errors():
                key = ".".join(filter(None, [place, *map(str, fault["loc"])]))
                cause = fault["msg"].removeprefix("Value error, ").removeprefix(f"{_HEADING}\n  ")
                faults.append(f"{key}: {cause}" if key else cause)
            raise ReadlabError("\n  ".join([_HEADING, *faults])) from None
