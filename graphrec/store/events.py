"""Events, as RATED edges keep them.

Tables of events have the columns of `TYPES`. Users and items are keys.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from neo4j import Record
from numpy.typing import NDArray

from graphrec.core.sparse import Floats, Ints
from graphrec.model.facts import LIKE, Pairs, sum_up
from graphrec.store.batches import by_place, nullable, slices
from graphrec.store.database import Database, Reader, Transaction
from graphrec.store.feedback import StoredFeedback
from graphrec.store.nodes import create_missing

TYPES = {
    "user": "int64",
    "item": "int64",
    "rating": "float64",
    "at": "float64",
    "kind": "str",
    "event_id": "str",
    "review": "str",
    "order_id": "str",
    "quantity": "float64",
    "price": "float64",
}


class EventList(NamedTuple):
    """A value for each event, and for each edge whether it keeps a list of its own."""

    values: pd.Series
    kept: NDArray[np.bool_]


class Edges(NamedTuple):
    """RATED edges between keys. An edge's events begin at its entry in `starts`."""

    pairs: Pairs
    starts: Ints
    lists: dict[str, EventList]


def read_events(reader: Reader, user_keys: Ints) -> pd.DataFrame:
    users = user_keys.tolist()
    return event_table(reader.read_columns("read_events", users=users, ids=True, reviews=True))


def event_table(found: Record) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(found[name], dtype=kind) for name, kind in TYPES.items()})


def sample_ratings(reader: Reader) -> tuple[Floats, Ints]:
    """The extreme ratings of some users, and who gave each."""
    users, lows, highs = reader.read_one("sample_ratings")
    return np.array(lows + highs, float), np.array(users + users, np.int64)


def sample_kinds(reader: Reader) -> list[str]:
    return list(reader.read_one("sample_kinds")["kinds"])


def read_first_format(reader: Reader) -> int:
    """The stored format in which the graph began."""
    return int(reader.read_one("read_first_format")["format"])


def create_items(database: Database, events: pd.DataFrame) -> int:
    """Create the items of `events` that the graph lacks, in transactions of their own."""
    ids = events["item_id"].unique().tolist()
    batches = (ids[batch] for batch in slices(len(ids)))
    return sum(database.change(partial(create_missing, "item", batch)) for batch in batches)


def replace_pairs(transaction: Transaction, stale: pd.DataFrame, fresh: pd.DataFrame) -> int:
    """Drop the RATED edges of `stale`, and make one for each user and item of `fresh`.

    Returns how many could not be made, for want of a node.
    """
    if len(pairs := stale[["user", "item"]].drop_duplicates()):
        transaction.run("delete_rated", users=pairs["user"].tolist(), items=pairs["item"].tolist())
    return _create_pairs(transaction, fresh) if len(fresh) else 0


def change_likes(
    transaction: Transaction,
    added: Sequence[tuple[int, StoredFeedback]],
    removed: Sequence[tuple[int, StoredFeedback]],
) -> None:
    """Among the events of each like's user and item."""
    rows = [
        (user, item, np.nan, at, LIKE, id, "", "", np.nan, np.nan)
        for user, (item, _, id, at) in (*added, *removed)
    ]
    likes = pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)
    pairs, names = ["user", "item"], ["user", "item", "kind", "event_id"]
    stale = read_events(transaction, np.unique(likes["user"])).merge(likes[pairs].drop_duplicates())
    kept = stale[
        ~pd.MultiIndex.from_frame(stale[names]).isin(pd.MultiIndex.from_frame(likes[names]))
    ]
    replace_pairs(transaction, stale, pd.concat([kept, likes[: len(added)]]))


def edges_of(events: pd.DataFrame) -> Edges:
    """One for each user and item of `events`, which must not be empty."""
    events = events.sort_values(list(dict.fromkeys(["user", "item", "at", *TYPES])))
    user_keys, users = np.unique(events["user"], return_inverse=True)
    item_keys, items = np.unique(events["item"], return_inverse=True)
    ratings, times = events["rating"].to_numpy(), events["at"].to_numpy()
    pairs = sum_up(users, items, ratings, times)
    starts = np.concatenate([[0], np.cumsum(pairs.counts)])
    repeated = np.repeat(pairs.counts > 1, pairs.counts)

    def listed(column: str, worth_keeping: Any) -> EventList:
        kept = np.logical_or.reduceat(np.asarray(worth_keeping), starts[:-1])
        return EventList(events[column], kept)

    lists = {
        "eventTimes": listed("at", repeated & ~np.isnan(times)),
        "eventRatings": listed("rating", repeated & ~np.isnan(ratings)),
        "eventKinds": listed("kind", events["kind"] != ""),
        "eventIds": listed("event_id", events["event_id"] != ""),
        "eventReviews": listed("review", events["review"] != ""),
        "eventOrders": listed("order_id", events["order_id"] != ""),
        "eventQuantities": listed("quantity", events["quantity"].notna()),
        "eventPrices": listed("price", events["price"].notna()),
    }
    keyed = pairs._replace(users=user_keys[pairs.users], items=item_keys[pairs.items])
    return Edges(keyed, starts, lists)


def _create_pairs(transaction: Transaction, events: pd.DataFrame) -> int:
    pairs, starts, lists = edges_of(events)

    def per_edge(column: pd.Series, kept: NDArray[np.bool_]) -> list[Any] | None:
        if not kept.any():
            return None
        values, spans = column.tolist(), pairwise(starts.tolist())
        return [values[a:b] if keep else None for (a, b), keep in zip(spans, kept, strict=True)]

    transaction.flush()
    before = transaction.edges_created
    transaction.run(
        "create_rated",
        users=by_place(pairs.users),
        items=by_place(pairs.items),
        counts=pairs.counts.tolist(),
        ratings=nullable(pairs.ratings),
        at=nullable(pairs.at),
        **{name: per_edge(*listed) for name, listed in lists.items()},
    )
    return len(pairs.counts) - (transaction.edges_created - before)
