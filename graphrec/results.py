"""What the API returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """One TRUSTS edge of a path. `shared` names some items that both of its users like."""

    source: str
    target: str
    cluster: int
    cluster_label: str
    trust: float
    pheromone: float
    shared: tuple[str, ...]


@dataclass(frozen=True)
class TrustPath:
    """A path to a user who has the item. The shares of an item's paths add up to its score."""

    steps: tuple[Step, ...]
    strength: float
    share: float
    text: str


@dataclass(frozen=True)
class Recommendation:
    """`source` is "trust", or "popularity" for a row that only fills the list."""

    user_id: str
    item_id: str
    rank: int
    score: float
    title: str | None
    source: str
    paths: tuple[TrustPath, ...] = ()


@dataclass(frozen=True)
class LoadReport:
    new_events: int = 0
    known_events: int = 0
    updated_events: int = 0
    new_users: int = 0
    new_items: int = 0
    described_items: int = 0


@dataclass(frozen=True)
class BuildReport:
    build: int
    method: str
    clusters: int
    trust_edges: int


@dataclass(frozen=True)
class Status:
    """`interactions` counts RATED edges: pairs of a user and an item."""

    users: int = 0
    items: int = 0
    interactions: int = 0
    concepts: int = 0
    clusters: int = 0
    trust_edges: int = 0
    build: int | None = None
    method: str | None = None
    revision: int = 0
    uri: str | None = None
    browser: str | None = None
