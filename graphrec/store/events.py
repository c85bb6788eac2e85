"""Events, as RATED edges keep them.

Tables of events have the columns user and item (keys), rating, at, kind, event_id and review.
"""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from graphrec.engine.arrays import Floats, Ints
from graphrec.engine.facts import Events, sum_up
from graphrec.store.batches import slices
from graphrec.store.database import Database, Transaction

TYPES = {
    "user": "int64",
    "item": "int64",
    "rating": "float64",
    "at": "float64",
    "kind": "str",
    "event_id": "str",
    "review": "str",
}


def read_events(transaction: Transaction, user_keys: Ints) -> pd.DataFrame:
    found = transaction.run("read_events", users=user_keys.tolist(), all=True)[0]
    return pd.DataFrame({name: pd.Series(found[name], dtype=kind) for name, kind in TYPES.items()})


def create_users(transaction: Transaction, events: pd.DataFrame, revision: int) -> int:
    """Create the users of `events` that the graph lacks, from `user_id`. Returns how many."""
    return _create_missing("user", events.drop_duplicates("user"), transaction, revision)


def create_items(database: Database, events: pd.DataFrame) -> int:
    """The same for items, from `item_id`, in transactions of their own."""
    items = events.drop_duplicates("item")
    batches = (items.iloc[batch] for batch in slices(len(items)))
    return sum(database.change(partial(_create_missing, "item", batch)) for batch in batches)


def _create_missing(role: str, rows: pd.DataFrame, transaction: Transaction, revision: int) -> int:
    before = transaction.nodes_created
    keys, ids = rows[role].tolist(), rows[f"{role}_id"].tolist()
    transaction.run(f"merge_{role}s", keys=keys, ids=ids, revision=revision)
    return transaction.nodes_created - before


def touch_users(transaction: Transaction, user_keys: Ints, revision: int) -> None:
    transaction.run("touch_users", keys=user_keys.tolist(), revision=revision)


def replace_pairs(transaction: Transaction, stale: pd.DataFrame, fresh: pd.DataFrame) -> None:
    """Drop the RATED edges of `stale`, and make one for each user and item of `fresh`."""
    if len(pairs := stale[["user", "item"]].drop_duplicates()):
        transaction.run("delete_rated", users=pairs["user"].tolist(), items=pairs["item"].tolist())
    if len(fresh):
        _create_pairs(transaction, fresh)


def _create_pairs(transaction: Transaction, events: pd.DataFrame) -> None:
    events = events.sort_values(["user", "item", "at", "rating", "kind", "event_id", "review"])
    user_keys, users = np.unique(events["user"], return_inverse=True)
    item_keys, items = np.unique(events["item"], return_inverse=True)
    ratings, times = events["rating"].to_numpy(), events["at"].to_numpy()
    pairs = sum_up(Events(users, items, ratings, times))
    starts = np.concatenate([[0], np.cumsum(pairs.counts)])
    repeated = np.repeat(pairs.counts > 1, pairs.counts)

    def lists(column: str, worth_keeping: Any) -> list[Any] | None:
        kept = np.logical_or.reduceat(np.asarray(worth_keeping), starts[:-1])
        if not kept.any():
            return None
        values, spans = events[column].tolist(), pairwise(starts.tolist())
        return [values[a:b] if keep else None for (a, b), keep in zip(spans, kept, strict=True)]

    transaction.run(
        "create_rated",
        users=user_keys[pairs.users].tolist(),
        items=item_keys[pairs.items].tolist(),
        counts=pairs.counts.tolist(),
        ratings=_nullable(pairs.ratings),
        at=_nullable(pairs.at),
        eventTimes=lists("at", repeated & ~np.isnan(times)),
        eventRatings=lists("rating", repeated & ~np.isnan(ratings)),
        eventKinds=lists("kind", events["kind"] != ""),
        eventIds=lists("event_id", events["event_id"] != ""),
        eventReviews=lists("review", events["review"] != ""),
    )


def _nullable(values: Floats) -> list[float | None] | None:
    missing = np.isnan(values)
    return None if missing.all() else list(np.where(missing, np.array(None), values))
