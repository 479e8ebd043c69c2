"""The base of every block of configuration."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from readlab.errors import ReadlabError


class Settings(BaseModel):
    """Typed, immutable, and refusing a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """The settings, or an error that names each unknown key and impossible value."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc'])) or 'all'}: "
                + fault["msg"]
                .removeprefix("Value error, ")
                .replace("Extra inputs are not permitted", "There is no such setting")
                for fault in error.errors()
            ]
            raise ReadlabError("\n  ".join(["The settings have faults:", *faults])) from None
