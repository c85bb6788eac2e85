"""The latest events, for what sells now."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Floats, Ints
from graphrec.store.current import Build
from graphrec.store.database import Database
from graphrec.store.stock import NEVER


class RecentEvents(NamedTuple):
    """Holders are users or guests' baskets, by key. `at` is NaN for an undated event."""

    holders: Ints
    items: Ints
    at: Floats
    kinds: NDArray[np.object_]


def read_recent_events(
    database: Database, build: Build, since: float, changed: tuple[Ints, int] | None = None
) -> RecentEvents:
    """Those after a time, and the undated ones that came after a dated shop's build.

    `changed` narrows that to some users, and to the baskets that have changed after a revision.
    """
    users, revision = (changed[0].tolist(), changed[1]) if changed else (None, -1)
    asked = {"since": since, "after": build.built_at if np.isfinite(since) else NEVER}
    parts = (
        database.read_columns("read_recent_events", build=build.number, users=users, **asked),
        database.read_columns("read_recent_lines", changed=revision, **asked),
    )
    types = (np.int64, np.int64, float, object)
    return RecentEvents._make(
        np.array(of_users + of_guests, kind)
        for of_users, of_guests, kind in zip(*parts, types, strict=True)
    )
