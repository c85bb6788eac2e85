"""Which build serves, and what has changed since a revision."""

import json
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.errors import NoBuildError
from graphrec.store.database import Database, Reader


class Build(NamedTuple):
    """`built_at` is the revision at which it read the facts, and `placed` that at which an item
    last joined it. `revision` and `has_follows` are the graph's.
    """

    number: int
    started: int
    revision: int
    built_at: int
    placed: int
    is_live: bool
    is_current: bool
    has_follows: bool
    settings: dict[str, Any]

    @property
    def identity(self) -> tuple[int, int]:
        """A graph that was emptied, or restored, uses a number again."""
        return self.number, self.started


class ChangeSet(NamedTuple):
    """The keys of the users and of the items that have changed, and of the users who are gone."""

    users: Ints
    items: Ints
    forgotten: Ints


def find_build(reader: Reader, number: int | None = None) -> Build | None:
    """The current one, unless a number is given."""
    if not (found := reader.read("read_build", number=number)):
        return None
    *numbers, settings = max(found, key=lambda build: build["number"])
    return Build._make([*numbers, json.loads(settings)])


def read_current(reader: Reader) -> Build:
    # A read that overlaps a switch may pass each build at the moment when it is not current.
    if (build := find_build(reader) or find_build(reader)) is None:
        raise NoBuildError
    return build


def read_revision(database: Database) -> int:
    """The last one that is whole: a commit becomes visible piece by piece, so this waits for it."""
    return database.change(lambda _, revision: revision - 1)


def read_changes(reader: Reader, since: int, users_pheromone: bool, items_links: bool) -> ChangeSet:
    """Changes of facts always count. The flags say whether those of derived rows do too."""
    found = reader.read_one(
        "read_changes", since=since, pheromone=users_pheromone, links=items_links
    )
    return ChangeSet._make(np.sort(np.array(keys, np.int64)) for keys in found)


def read_counts(database: Database) -> dict[str, Any]:
    """Drift is the share of users and items whose facts have changed since the build read them."""
    counts = dict(database.read_one("read_status"))
    if (since := counts.pop("since")) is None:
        return counts
    users, items, forgotten = map(len, read_changes(database, since, False, False))
    drift = (users + items + forgotten) / max(counts["users"] + counts["items"] + forgotten, 1)
    changed = {"changed_users": users, "changed_items": items, "forgotten_users": forgotten}
    return {**counts, **changed, "drift": drift}
