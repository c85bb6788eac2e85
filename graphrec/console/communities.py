"""Groups of users who trust one another, and what each group likes."""

import time
from typing import Any, NamedTuple

import numpy as np

from graphrec.console.trust import by_standing, received
from graphrec.console.visit import Visit
from graphrec.core.keys import keys_of
from graphrec.core.progress import SILENT
from graphrec.core.sparse import Ints, index_of
from graphrec.errors import InputError
from graphrec.model.model import Model
from graphrec.model.specs import HISTORY
from graphrec.store.database import Database
from graphrec.store.summaries import stored_communities

SHOWN, NAMED = 9, 3
# A community is described by so many of its members.
MOST_MEMBERS = 5000
# Beyond this, Louvain could take the memory that Neo4j needs for the shop.
MOST_EDGES = 2_000_000
TOO_LARGE = (
    "In a shop of this size, the console does not search for communities by itself. "
    "Run `graphrec analyze communities --write`, and they will be shown here."
)


class _Community(NamedTuple):
    """Its most trusted users and its favourite items, by key."""

    size: int
    users: list[int]
    items: list[int]


def communities(visit: Visit) -> list[dict[str, Any]]:
    """The largest."""
    model = visit.model.base
    is_large = len(model.graph.targets) > MOST_EDGES

    def work() -> list[_Community]:
        if is_large:
            build = visit.snapshot.build.number
            return _described(model, stored_communities(visit.database, build, SHOWN, MOST_MEMBERS))
        return _described(model, _found(visit.database)) if len(model.graph.targets) else []

    # Storing an analysis takes no revision.
    found = visit.kept("communities", work, version=time.monotonic() if is_large else None)
    if is_large and not found:
        raise InputError(TOO_LARGE)
    return [
        {
            "size": size,
            "users": list(visit.named(dict.fromkeys(users))),
            "cards": list(visit.cards(items).values()),
        }
        for size, users, items in found
    ]


def _found(database: Database) -> list[tuple[int, Ints]]:
    from graphrec.explore.analysis import analyze

    table = analyze(database, "communities", None, "trust", False, SILENT)
    groups = table[table["community"] < SHOWN].groupby("community")["user_id"]
    return [(len(ids), np.sort(keys_of(ids))[:MOST_MEMBERS]) for _, ids in groups]


def _described(model: Model, groups: list[tuple[int, Ints]]) -> list[_Community]:
    (edges, trust), described = received(model.graph), []
    for size, keys in (group for group in groups if group[0] > 1):
        users = index_of(model.user_keys, keys)
        users = users[users >= 0]
        history = model.table(HISTORY).take(users)
        items, fans = np.unique(history["item"][history["like"] > 0], return_counts=True)
        favourites = model.items.keys[items[np.argsort(-fans, kind="stable")[:NAMED]]]
        trusted = model.user_keys[users[by_standing(edges[users], trust[users])[:NAMED]]]
        described.append(_Community(size, trusted.tolist(), favourites.tolist()))
    return described
