"""Every setting, as one typed model."""

import difflib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from graphrec.errors import InputError

# Settings whose values are words from a list.
WORDS = ("search", "indirect", "eta", "method", "clusters", "similarity", "trust_formula")


class SearchSettings(BaseModel):
    """What a request may set differently from the build that it reads."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    neighbours: int = Field(50, ge=1, le=10_000)
    depth: int = Field(2, ge=1, le=6)
    search: Literal["ants", "exact", "direct", "none"] = "ants"
    indirect: Literal["max", "mean", "none"] = "max"
    indirect_weight: float = Field(0.02, gt=0, le=1)
    prune: bool = True
    ants: int = Field(50, ge=1, le=10_000)
    alpha: float = Field(1.0, ge=0, le=10)
    beta: float = Field(2.0, ge=0, le=10)
    rho: float = Field(0.5, gt=0, lt=1)
    deposit: float = Field(1.0, gt=0, le=1000)
    iterations: int = Field(30, ge=1, le=1000)
    patience: int = Field(2, ge=1)
    eta: Literal["global", "local"] = "global"
    pheromone_step: float = Field(0.01, ge=0, lt=1)
    pheromone_drift: float = Field(1.1, ge=1, le=10)
    feedback_step: float = Field(0.3, ge=0, le=10)
    one_per_group: bool = True
    own_audiences: bool = True
    threads: int | None = Field(None, ge=1, le=1024)
    scheduler: str | None = None

    @field_validator(*WORDS, mode="before", check_fields=False)
    @classmethod
    def _in_any_case(cls, given: object) -> object:
        return given.strip().lower() if isinstance(given, str) else given


class Settings(SearchSettings):
    """See docs/settings.md."""

    method: str = "hybrid"
    signals: tuple[str, ...] = ()
    seed: int = Field(0, ge=0, lt=2**31)
    until: datetime | None = None
    half_life_days: float | None = Field(None, gt=0)
    min_interactions: int = Field(1, ge=1)
    require_rating: bool = False
    event_weights: dict[str, Annotated[float, Field(ge=-1, le=100)]] = {}
    review_words: int = Field(10, ge=0, le=1000)
    semantics: bool = True
    trust: bool = True
    clusters: Annotated[int, Field(ge=1, le=1000)] | Literal["auto"] = 50
    similarity: Literal["eq1", "eq13"] = "eq1"
    trust_formula: Literal["eq3", "eq14"] = "eq3"
    facet_weights: dict[str, Annotated[float, Field(ge=0)]] = {}
    rating_scale: tuple[float, float] | None = None
    edges_per_cluster: int = Field(50, ge=1, le=10_000)
    edges_per_user: int = Field(150, ge=1)
    links: int = Field(200, ge=10, le=5000)
    similar_items: int = Field(5, ge=0, le=100)
    trail_evaporation: float = Field(0.15, ge=0, lt=1)
    feedback_evaporation: float = Field(0.04, ge=0, lt=1)
    feedback_bound: float = Field(5.0, ge=1, le=100)
    mu: float = Field(0.7, ge=0, le=1)
    direct_weight: float = Field(0.5, ge=0, le=1)
    kept_similarities: int | None = Field(None, ge=1)
    factors: int = Field(20, ge=1, le=512)
    regularisation: float = Field(10.0, gt=0)
    cluster_pull: float = Field(5.0, ge=0)

    @field_validator("signals", mode="before")
    @classmethod
    def _read_names(cls, given: object) -> object:
        return tuple(re.findall(r"[^\s,+]+", given.lower())) if isinstance(given, str) else given

    @field_validator("until", mode="before")
    @classmethod
    def _read_time(cls, given: object) -> datetime | None:
        if given is None:
            return None
        from graphrec.loaders.reading import parse_time

        return datetime.fromtimestamp(parse_time(str(given)) / 1000, UTC)

    @model_validator(mode="after")
    def _check_scale(self) -> Settings:
        if self.rating_scale and self.rating_scale[0] >= self.rating_scale[1]:
            raise ValueError("rating_scale must be [lowest, highest]")
        return self


def make_settings(*layers: Mapping[str, Any]) -> Settings:
    """Later layers override earlier ones."""
    values = {key: value for layer in layers for key, value in layer.items()}
    try:
        return Settings(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else None
        if key is None:
            raise InputError(f"Bad settings: {fault['ctx']['error']}.") from None
        if fault["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key.lower(), Settings.model_fields, 1)
            hint = f"Did you mean {close[0]!r}?" if close else "See docs/settings.md."
            raise InputError(f"Unknown setting {key!r}. {hint}") from None
        raise InputError(f"Setting {key} cannot be {values[key]!r}: {fault['msg']}.") from None


def request_settings(of_build: Mapping[str, Any], own: Mapping[str, Any]) -> Settings:
    """A build's settings, under those of the user's that a request may set."""
    return make_settings(
        of_build, {k: v for k, v in own.items() if k in SearchSettings.model_fields}
    )
