"""What the API returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class ItemName(NamedTuple):
    id: str
    title: str | None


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


@dataclass(unsafe_hash=True, slots=True)  # not frozen, which would triple the cost of making one
class Path:
    """One reason for an item. The shares of an item's paths add up to its score.

    It stands for all paths with one start, and has the words of the greatest. For staff, `parts`
    has each of them. A path of kind "trust" then has `steps` to a user who likes the item, and a
    `strength`. A link starts from `item_id`, which the user has.
    """

    kind: str
    share: float
    text: str
    steps: tuple[Step, ...] = ()
    strength: float | None = None
    item_id: str | None = None
    parts: tuple[Path, ...] = ()

    def record(self) -> dict[str, Any]:
        row = {
            "kind": self.kind,
            "share": self.share,
            "text": self.text,
            "steps": list(map(vars, self.steps)) if self.steps else [],
            "strength": self.strength,
            "item_id": self.item_id,
        }
        if self.parts:
            row["parts"] = [part.record() for part in self.parts]
        return row


@dataclass(slots=True)
class Recommendation:
    """`source` tells what put the item there: see docs/lists.md. `fields` are the catalogue's
    columns that were asked for. The rows of a placement share a `list_id`, for events to name.
    """

    user_id: str | None
    item_id: str
    rank: int
    score: float
    title: str | None
    source: str
    paths: tuple[Path, ...] = ()
    fields: Mapping[str, Any] | None = None
    list_id: str | None = field(default=None, compare=False)

    def record(self, explain: bool, for_user: bool) -> dict[str, Any]:
        """The row that commands and the service give."""
        row: dict[str, Any] = {
            "user_id": self.user_id,
            "item_id": self.item_id,
            "rank": self.rank,
            "score": self.score,
            "title": self.title,
            "source": self.source,
        }
        if not for_user:
            del row["user_id"]
        if self.list_id:
            row["list_id"] = self.list_id
        if self.fields:
            row |= self.fields
        if explain:
            row["paths"] = list(map(Path.record, self.paths))
        return row


@dataclass(frozen=True)
class AudienceMember:
    user_id: str
    rank: int
    score: float


class Recommendations(list[Recommendation]):
    """A list. `unknown_items` are the ids in its request that were passed over, as no item's.

    `variant` names that of a placement, if the user or session was given one.
    """

    unknown_items: tuple[str, ...] = ()
    variant: str | None = None


@dataclass(frozen=True)
class Rate:
    """So much for each list, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Lift:
    """How much more a shopper does than under the control, with its 95% interval: 0.1 is 10% more.

    `value` and `high` are None where the control has nothing. `p` is corrected for all of the
    placement's comparisons.
    """

    value: float | None
    low: float
    high: float | None
    p: float


@dataclass(frozen=True)
class VariantReport:
    """A placement's own variant is "default". Beside others, lists for no user or session are
    "unassigned". `since` and `until` tell when the placement gave lists under these shares.

    Purchases and revenue are net of returns, and `unpriced` purchases add no revenue. A variant
    that is compared has the control's name as `against`, and a `verdict` in words. A rate or a
    lift is None where there is nothing to take it from.
    """

    placement: str
    variant: str
    lists: int
    clicks: int
    purchases: int
    revenue: float
    unpriced: int
    share: float
    since: str
    until: str
    click_rate: Rate | None
    purchase_rate: Rate | None
    revenue_rate: Rate | None
    against: str | None = None
    verdict: str | None = None
    click_lift: Lift | None = None
    purchase_lift: Lift | None = None
    revenue_lift: Lift | None = None


class Report(list[VariantReport]):
    """By placement, with its latest shares first. `unmatched` counts the clicks and purchases that
    name a list of no variant here.
    """

    unmatched: int = 0


@dataclass(frozen=True)
class FeedbackReport:
    """Events are skipped if they were taken back, or are a forgotten user's old ones.

    `credited_pairs` is None where the credit follows later, as it does in a warm recommender.
    """

    new_events: int = 0
    known_events: int = 0
    skipped_events: int = 0
    new_users: int = 0
    credited_pairs: int | None = 0
    bad_rows: int = 0


@dataclass(frozen=True)
class RemovalReport:
    removed_events: int = 0
    removed_feedback: int = 0


@dataclass(frozen=True)
class HeldOutScore:
    """Recall@20 on the validation set, with its standard error, and that of the best-sellers."""

    recall: float
    error: float
    best_sellers: float
    users: int


@dataclass(frozen=True)
class BuildReport:
    """`previous` is the score that the build before had, on its own validation set."""

    build: int
    method: str
    clusters: int
    trust_edges: int
    fitted: Mapping[str, Any]
    held_out: HeldOutScore | None = None
    previous: HeldOutScore | None = None


@dataclass(frozen=True)
class Status:
    """`interactions` counts RATED edges: pairs of a user and an item.

    A `live` build takes updates. `drift` is the share of users and items that have changed since.
    `unlisted_items` are not offered, since the catalogue lacks them. `build_problem` tells why the
    last attempt at a build failed or was refused. `pending_users` have events that their edges are
    yet to follow.
    """

    users: int = 0
    items: int = 0
    interactions: int = 0
    feedback: int = 0
    unlisted_items: int = 0
    concepts: int = 0
    clusters: int = 0
    trust_edges: int = 0
    build: int | None = None
    method: str | None = None
    built_at: str | None = None
    held_out_recall: float | None = None
    build_problem: str | None = None
    live: bool = False
    changed_users: int = 0
    changed_items: int = 0
    forgotten_users: int = 0
    pending_users: int = 0
    drift: float = 0.0
    revision: int = 0
    uri: str | None = None
    browser: str | None = None


@dataclass(frozen=True)
class Health:
    """`status` is "ok", "degraded" while lists come from memory with Neo4j down, or "no build"."""

    status: str
    database: bool
    build: int | None = None
    revision: int | None = None
    build_failed: bool = False
    writes_stalled: bool = False
