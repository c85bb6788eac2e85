"""The latest events, for what sells now."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Floats, Ints
from graphrec.store.baskets import ORDER
from graphrec.store.batches import NODES, slices
from graphrec.store.current import Build
from graphrec.store.database import Database
from graphrec.store.facts import read_users
from graphrec.store.stock import NEVER


class RecentEvents(NamedTuple):
    """Holders are users or guests' baskets, by key. `at` is NaN for an undated event."""

    holders: Ints
    items: Ints
    at: Floats
    kinds: NDArray[np.object_]


def read_recent_events(
    database: Database, build: Build, since: float, changed: tuple[Ints, int] | None = None
) -> tuple[RecentEvents, Ints]:
    """Those after a time, and the undated ones that came after a dated shop's build.

    `changed` narrows that to some users, and to the baskets that have changed after a revision.
    It also gives the keys that those users' orders would have as baskets, since they may have
    claimed them from a guest.
    """
    users, revision = changed or (read_users(database).keys, -1)
    asked = {"since": since, "after": build.built_at if np.isfinite(since) else NEVER}
    of_users = {"build": build.number, "withOrders": changed is not None, **asked}
    blocks, orders = [], set[str]()
    for batch in slices(len(users), NODES):
        found = database.read_columns("read_recent_events", users=users[batch].tolist(), **of_users)
        blocks.append(_as_events(found))
        orders.update(found["orders"])
    claimed = keys_of([ORDER + order for order in orders if order])
    found = database.read_columns(
        "read_recent_lines", changed=revision, claimed=claimed.tolist(), **asked
    )
    columns = zip(*blocks, _as_events(found), strict=True)
    return RecentEvents._make(map(np.concatenate, columns)), claimed


def _as_events(columns: Iterable[list[Any]]) -> RecentEvents:
    types = (np.int64, np.int64, float, object)
    return RecentEvents._make(map(np.array, columns, types, strict=False))
