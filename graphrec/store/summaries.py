"""What the console reads beside the model."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.store.database import Database


class PastItem(NamedTuple):
    """What a user did with the item of this key. `at` and `rating` are the newest."""

    item: int
    events: int
    rating: float | None
    at: int | None
    kinds: list[str]


class ItemSummary(NamedTuple):
    users: int
    concepts: list[str]


class DailyEvents(NamedTuple):
    """Each row is a day since the epoch, a kind and a count, in this `share` of the customers."""

    rows: list[tuple[int, str, int]]
    share: float


def users_by_prefix(database: Database, prefix: str, limit: int) -> list[str]:
    return [row["id"] for row in database.read("find_users_by_prefix", prefix=prefix, limit=limit)]


def latest_items(database: Database, user_key: int, limit: int) -> list[PastItem]:
    return list(map(PastItem._make, database.read("read_latest_items", user=user_key, limit=limit)))


def item_summary(database: Database, item_key: int) -> ItemSummary:
    found = database.read("read_item_summary", item=item_key)
    return ItemSummary._make(found[0]) if found else ItemSummary(0, [])


def common_concepts(database: Database, limit: int) -> list[str]:
    return [row["name"] for row in database.read("read_common_concepts", limit=limit)]


def daily_events(database: Database, most_edges: int) -> DailyEvents:
    """The dated ones. A larger shop's are sampled, so that about `most_edges` are read."""
    edges = max(database.read_one("count_pairs_and_lines")["count"], most_edges)
    last = 2**64 * most_edges // edges - 2**63 - 1
    rows = database.read("count_daily_events", last=last)
    return DailyEvents([(day, kind, count) for day, kind, count in rows], most_edges / edges)


def stored_communities(
    database: Database, build: int, limit: int, members: int
) -> list[tuple[int, Ints]]:
    """The largest, each as its size and the keys of so many of its members."""
    found = database.read("read_communities", build=build, limit=limit, members=members)
    return [(size, np.array(keys, np.int64)) for size, keys in found]
