"""All that decides whether an event is new, in one round trip. Users and items are keys."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from neo4j import Record

from graphrec.store.database import Queries
from graphrec.store.feedback import StoredFeedback
from graphrec.store.rated import StoredEvent
from graphrec.store.tombstones import Tombstones


@dataclass
class UserState:
    """`revision` is None where the user is not stored. `given` counts all the feedback that they
    ever gave, and `feedback` has that on the items asked for. `events` has all of theirs, but
    ids and reviews only on those items.
    """

    revision: int | None
    given: int
    feedback: list[StoredFeedback]
    events: list[StoredEvent]


class States(NamedTuple):
    """`items` and `baskets` are those that exist. `build` is the current one's number, start and
    last patch.
    """

    users: dict[int, UserState]
    tombstones: Tombstones
    items: set[int]
    baskets: set[int]
    build: tuple[int, ...]


def asking_for_states(
    items_of: Mapping[int, Collection[int]], baskets: Collection[int] = ()
) -> Queries:
    users, items = list(items_of), list({item for own in items_of.values() for item in own})
    return {
        "read_events": {"users": users, "items": items, "ids": True, "reviews": True},
        "read_user_states": {
            "users": users,
            "items": [list(own) for own in items_of.values()],
            "everyItem": items,
            "baskets": list(baskets),
        },
    }


def states_in(found: Record) -> States:
    states = {
        user: UserState(revision, given, list(map(StoredFeedback._make, feedback)), [])
        for user, revision, given, feedback in found["states"]
    }
    for event in map(StoredEvent, *(found[name] for name in StoredEvent._fields), strict=True):
        states[event.user].events.append(event)
    return States(
        states,
        Tombstones(found["tombstones"]),
        set(found["storedItems"]),
        set(found["storedBaskets"]),
        tuple(found["build"] or ()),
    )
