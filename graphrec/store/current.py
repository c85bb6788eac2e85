"""Which build serves, and what has changed since a revision."""

import json
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.errors import NoBuildError
from graphrec.results import HeldOutScore
from graphrec.store.database import Database, Reader, Transaction


class Build(NamedTuple):
    """A build's node, and what the graph says at the same moment.

    Attributes:
        revision: The graph's.
        built_at: The revision at which it read the facts.
        patched: The revision at which an item last joined it, or an item's values changed.
        listed_only: Whether it offers only the items that a catalogue has listed.
        has_problem: Whether the last attempt at a build failed or was refused.
        pending: For how many milliseconds the user who has waited longest has lacked their new
            edges, or None if nobody waits.
    """

    number: int
    started: int
    revision: int
    built_at: int
    patched: int
    is_live: bool
    is_current: bool
    has_follows: bool
    listed_only: bool
    has_problem: bool
    pending: int | None
    format: int
    held_out: HeldOutScore | None
    settings: dict[str, Any]

    @property
    def identity(self) -> tuple[int, int]:
        """A graph that was emptied, or restored, uses a number again."""
        return self.number, self.started

    def has_items_of(self, other: Build) -> bool:
        """Whether both number their items alike."""
        return (self.identity, self.patched) == (other.identity, other.patched)


class ChangeSet(NamedTuple):
    """The keys of the users and of the items that have changed, and of the users who are gone."""

    users: Ints
    items: Ints
    forgotten: Ints


def find_build(reader: Reader, number: int | None = None) -> Build | None:
    """The current one, unless a number is given."""
    if not (found := reader.read("read_build", number=number)):
        return None
    *plain, held_out, settings = max(found, key=lambda build: build["number"])
    score = held_out and HeldOutScore(**json.loads(held_out))
    return Build._make([*plain, score, json.loads(settings)])


def note_problem(database: Database, problem: str) -> None:
    """It stands until a build takes over."""
    database.change(lambda change, _: change.run("note_build_problem", problem=problem))


def retire(database: Database, build: int) -> None:
    database.change(lambda change, _: change.run("retire_build", build=build))


def make_current(transaction: Transaction, build: int) -> bool:
    """False if a build that began later has finished first."""
    return bool(transaction.run("switch_build", build=build)[0]["switched"])


def read_cluster_labels(reader: Reader, build: int) -> list[str]:
    return [row["label"] for row in reader.read("read_cluster_labels", build=build)]


def read_current(reader: Reader) -> Build:
    # A read that overlaps a switch may pass each build at the moment when it is not current.
    if (build := find_build(reader) or find_build(reader)) is None:
        raise NoBuildError
    return build


def read_revision(database: Database) -> int:
    """The last one that is whole: a commit becomes visible piece by piece, so this waits for it."""
    return database.change(lambda _, revision: revision - 1)


def read_changes(
    reader: Reader,
    since: int,
    users_pheromone: bool,
    items_links: bool,
    known: Mapping[int, int] = MappingProxyType({}),
) -> ChangeSet:
    """Changes of facts always count. The flags say whether those of derived rows do too.

    Users who are still at their `known` revision are left out.
    """
    found = reader.read_one(
        "read_changes",
        since=since,
        pheromone=users_pheromone,
        links=items_links,
        known={str(key): revision for key, revision in known.items()},
    )
    return ChangeSet._make(np.sort(np.array(keys, np.int64)) for keys in found)


def read_counts(database: Database) -> dict[str, Any]:
    """Drift is the share of users and items whose facts have changed since the build read them."""
    counts = dict(database.read_one("read_status"))
    held_out = counts.pop("held_out")
    counts["held_out_recall"] = held_out and json.loads(held_out)["recall"]
    if (since := counts.pop("since")) is None:
        return counts
    users, items, forgotten = map(len, read_changes(database, since, False, False))
    drift = (users + items + forgotten) / max(counts["users"] + counts["items"] + forgotten, 1)
    changed = {"changed_users": users, "changed_items": items, "forgotten_users": forgotten}
    return {**counts, **changed, "drift": drift}
