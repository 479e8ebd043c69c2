"""What a user says about a factorial experiment. docs/experiment.md explains each key."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from readlab.corpus.conditions import Condition, condition_columns
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.settings import Settings
from readlab.stats.formula import columns_of

MEASURE = "{measure}"
MOST_REGIONS = 10
_COMPARES = re.compile(r"[=<>]|%in%")


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _with_levels(value: Any) -> Any:
    """`[a, b]` is short for `{a: [], b: []}`, which leaves the levels to the data."""
    if isinstance(value, dict):
        return {name: levels or [] for name, levels in value.items()}
    names = _as_list(value)
    return {str(name): [] for name in names} if isinstance(names, list | tuple) else value


Names = Annotated[list[str], BeforeValidator(_as_list)]
Level = str | bool | int | float
Factors = Annotated[
    dict[str, list[Level] | dict[str, Annotated[list[Level], BeforeValidator(_as_list)]]],
    BeforeValidator(_with_levels),
]


class DesignSettings(Settings):
    """`factors` may list their levels, the positive one first, or give for each level the values
    of `condition` that it stands for.

    `critical` is a region's name, a word's position, or a condition that the critical words meet.
    It is not needed if the column `region` counts from the critical region.
    """

    factors: Factors = Field(min_length=1, max_length=4)
    critical: int | str | None = None
    rows: Annotated[list[Condition], BeforeValidator(_as_list)] = Field(default_factory=list)

    @property
    def critical_condition(self) -> str | None:
        is_condition = isinstance(self.critical, str) and _COMPARES.search(self.critical)
        return str(self.critical) if is_condition else None

    def factor_columns(self) -> list[str]:
        return [
            name if isinstance(own, list) else "condition" for name, own in self.factors.items()
        ]

    def critical_columns(self) -> list[str]:
        return condition_columns([self.critical_condition] if self.critical_condition else [])


class FactorialSettings(DesignSettings):
    """Each of `measures` is tested at the critical region, at `before` regions before it, and at
    `spillover` regions after it. A `formula` takes the place of the one that readlab builds."""

    measures: Names = Field(default=["rt"], min_length=1)
    spillover: int = Field(default=0, ge=0, le=MOST_REGIONS)
    before: int = Field(default=0, ge=0, le=MOST_REGIONS)
    scale: Literal["log", "reciprocal", "raw"] | None = None
    residual: bool = False
    covariates: Names = Field(default_factory=list)
    formula: str | None = None
    contrasts: dict[str, str | dict[str, dict[str | int, float]]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        named = [plain(name) for name in (*self.factors, *self.measures, *self.covariates)]
        if len(set(named)) < len(named):
            raise ReadlabError("Name each column once among the factors, measures and covariates.")
        if self.residual and self.scale not in (None, "raw"):
            raise ReadlabError("Residual times can be negative, so they have no other `scale`.")
        if self.formula and (self.scale or self.covariates):
            raise ReadlabError("With a `formula`, write the scale and the covariates in it.")
        if self.formula and MEASURE not in self.formula:
            has_it = plain(self.measures[0]) in map(plain, columns_of(self.formula))
            if len(self.measures) > 1 or not has_it:
                raise ReadlabError(f"Write {MEASURE} in the formula, or name its one measure.")
        return self

    @property
    def offsets(self) -> range:
        """The tested regions, counted from the critical one."""
        return range(-self.before, self.spillover + 1)

    def model_columns(self) -> list[str]:
        """The columns that a model reads, apart from its measure and the factors."""
        written = columns_of(self.formula.replace(MEASURE, "y")) if self.formula else []
        own = {*map(plain, [*self.factors, *self.measures])} | ({"y"} if written else set())
        return [name for name in (*self.covariates, *written) if plain(name) not in own]
