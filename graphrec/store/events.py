"""Events, as RATED edges keep them.

Tables of events have the columns of `TYPES`. Users and items are keys.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from graphrec.core.sparse import Floats, Ints
from graphrec.store import rated
from graphrec.store.batches import slices
from graphrec.store.database import Database, Reader, Transaction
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
    "list_id": "str",
}


def read_events(reader: Reader, user_keys: Ints) -> pd.DataFrame:
    asked = {"users": user_keys.tolist(), "items": None, "ids": True, "reviews": True}
    return event_table(reader.read_columns("read_events", **asked))


def event_table(found: rated.Columns) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(found[name], dtype=kind) for name, kind in TYPES.items()})


def as_table(events: Sequence[rated.StoredEvent]) -> pd.DataFrame:
    return event_table(rated.as_columns(events))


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


def edges_of(events: pd.DataFrame) -> rated.Edges:
    """One for each user and item of `events`, which must not be empty."""
    return rated.edges_of(events.sort_values(rated.SORTED_BY))


def _create_pairs(transaction: Transaction, events: pd.DataFrame) -> int:
    edges = edges_of(events)
    transaction.flush()
    before = transaction.edges_created
    transaction.run("create_rated", **rated.as_parameters(edges))
    return len(edges.pairs.counts) - (transaction.edges_created - before)
