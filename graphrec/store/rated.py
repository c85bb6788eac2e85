"""RATED edges, made from their events. Users and items are keys."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from math import inf, nan
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Ints, Mask, indptr_from
from graphrec.model.facts import Pairs, sum_up
from graphrec.store.batches import by_place, nullable
from graphrec.store.database import Transaction


class StoredEvent(NamedTuple):
    """`at` is in epoch milliseconds."""

    user: int
    item: int
    rating: float = nan
    at: float = nan
    kind: str = ""
    event_id: str = ""
    review: str = ""
    order_id: str = ""
    quantity: float = nan
    price: float = nan
    list_id: str = ""

    def comparable(self) -> tuple[Any, ...]:
        """In the order in which an edge keeps its events, and with no NaN, which equals nothing."""
        return tuple([value if value == value else inf for value in _in_sorting_order(self)])


SORTED_BY = list(dict.fromkeys(["user", "item", "at", *StoredEvent._fields]))
_in_sorting_order = attrgetter(*SORTED_BY)
_ARRAY_TYPES = {int: np.int64, float: np.float64, str: np.object_}
_TYPES = [_ARRAY_TYPES[kind] for kind in StoredEvent.__annotations__.values()]


class Columns(Protocol):
    """A DataFrame, or arrays by name: one for each field of StoredEvent."""

    def __getitem__(self, name: str, /) -> Any: ...


class EventList(NamedTuple):
    """A value for each event, and for each edge whether it keeps a list of its own."""

    values: Any
    kept: Mask


class Edges(NamedTuple):
    """An edge's events begin at its entry in `starts`."""

    pairs: Pairs
    starts: Ints
    lists: dict[str, EventList]

    @property
    def list_namers(self) -> Ints:
        """The users with an event that names a placement's list."""
        return np.asarray(self.pairs.users[self.lists["eventLists"].kept])


def as_columns(events: Sequence[StoredEvent]) -> dict[str, NDArray[Any]]:
    columns = zip(*events, strict=True) if events else [()] * len(_TYPES)
    return dict(zip(StoredEvent._fields, map(np.array, columns, _TYPES, strict=True), strict=True))


def sum_up_keyed(events: Columns) -> Pairs:
    user_keys, users = np.unique(events["user"], return_inverse=True)
    item_keys, items = np.unique(events["item"], return_inverse=True)
    pairs = sum_up(users, items, np.asarray(events["rating"]), np.asarray(events["at"]))
    return pairs._replace(users=user_keys[pairs.users], items=item_keys[pairs.items])


def edges_of(events: Columns) -> Edges:
    """One for each user and item of `events`, which are in the order of SORTED_BY, and not none."""
    pairs = sum_up_keyed(events)
    starts = indptr_from(pairs.counts)
    repeated = np.repeat(pairs.counts > 1, pairs.counts)

    def listed(column: str, worth_keeping: Any) -> EventList:
        kept = np.logical_or.reduceat(np.asarray(worth_keeping), starts[:-1])
        return EventList(events[column], kept)

    lists = {
        "eventTimes": listed("at", repeated & ~np.isnan(events["at"])),
        "eventRatings": listed("rating", repeated & ~np.isnan(events["rating"])),
        "eventKinds": listed("kind", events["kind"] != ""),
        "eventIds": listed("event_id", events["event_id"] != ""),
        "eventReviews": listed("review", events["review"] != ""),
        "eventOrders": listed("order_id", events["order_id"] != ""),
        "eventQuantities": listed("quantity", ~np.isnan(events["quantity"])),
        "eventPrices": listed("price", ~np.isnan(events["price"])),
        "eventLists": listed("list_id", events["list_id"] != ""),
    }
    return Edges(pairs, starts, lists)


def as_parameters(edges: Edges) -> dict[str, Any]:
    """Those of the query `create_rated`."""
    pairs, starts, lists = edges

    def per_edge(column: Any, kept: Mask) -> list[Any] | None:
        if not kept.any():
            return None
        values, spans = column.tolist(), pairwise(starts.tolist())
        return [values[a:b] if keep else None for (a, b), keep in zip(spans, kept, strict=True)]

    return {
        "users": by_place(pairs.users),
        "items": by_place(pairs.items),
        "counts": pairs.counts.tolist(),
        "ratings": nullable(pairs.ratings),
        "at": nullable(pairs.at),
        "namers": list(set(edges.list_namers.tolist())),
        **{name: per_edge(*listed) for name, listed in lists.items()},
    }


def rewrite_pairs(
    transaction: Transaction, stale: Collection[tuple[int, int]], fresh: Iterable[StoredEvent]
) -> None:
    """Drop the edges of the `stale` users and items, and make those of the `fresh` events."""
    users, items = [user for user, _ in stale], [item for _, item in stale]
    transaction.defer("delete_rated", users=users, items=items)
    if events := sorted(fresh, key=StoredEvent.comparable):
        transaction.defer("create_rated", **as_parameters(edges_of(as_columns(events))))
