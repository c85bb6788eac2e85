"""What a load reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Coverage:
    """The share of items that have a concept of a facet, and that have one of the ontology's.

    `unmatched` counts the items of the commonest values that the ontology lacks.
    """

    facet: str
    covered: float
    matched: float
    unmatched: Mapping[str, int]


@dataclass(frozen=True)
class LoadReport:
    """Counts, and then what was understood: of each file, of the events, and of the catalogue."""

    new_events: int = 0
    known_events: int = 0
    updated_events: int = 0
    new_users: int = 0
    new_items: int = 0
    new_baskets: int = 0
    described_items: int = 0
    stated_trust: int = 0
    skipped_events: int = 0
    withdrawn_items: int = 0
    restored_items: int = 0
    bad_rows: int = 0
    files: tuple[Mapping[str, Any], ...] = field(default=(), compare=False)
    rating_scale: tuple[float, float] | None = field(default=None, compare=False)
    kinds: Mapping[str, int] = field(default_factory=dict, compare=False)
    kind_weights: Mapping[str, float] = field(default_factory=dict, compare=False)
    roles: Mapping[str, str] = field(default_factory=dict, compare=False)
    coverage: tuple[Coverage, ...] = field(default=(), compare=False)
