"""The graph's facts, read into arrays."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.engine.arrays import Ints, positions, rows_from
from graphrec.engine.facts import Concepts, Events, Facts
from graphrec.engine.workers import Workers
from graphrec.store.batches import NODES
from graphrec.store.database import Database

EVENT_TYPES = {"user": np.int64, "item": np.int64, "rating": float, "at": float, "review": object}


class Names(NamedTuple):
    """Sorted keys, and the id of each."""

    keys: Ints
    ids: NDArray[np.object_]


def read_users(database: Database) -> Names:
    return _names(database, "read_users")


def read_items(database: Database) -> Names:
    return _names(database, "read_items")


def _names(database: Database, query: str) -> Names:
    keys, ids = database.read_one(query)
    order = np.argsort(keys := np.array(keys, np.int64))
    return Names(keys[order], np.array(ids, object)[order])


def read_facts(database: Database, workers: Workers) -> Facts:
    user_keys = read_users(database).keys

    def read(first: int, stop: int) -> list[NDArray[Any]]:
        found = database.read_one("read_events", users=user_keys[first:stop].tolist(), all=False)
        return [np.array(found[name], kind) for name, kind in EVENT_TYPES.items()]

    blocks = workers.map_blocks("Reading interactions", read, len(user_keys), NODES // 2)
    users, items, ratings, times, reviews = map(np.concatenate, zip(*blocks, strict=True))
    # Items are read after events, so that a load under way cannot leave an event without its item.
    item_keys = read_items(database).keys
    events = Events(positions(user_keys, users), positions(item_keys, items), ratings, times)
    concepts = assemble_concepts(database.read("read_concepts"), item_keys)
    titled = np.isin(item_keys, database.read_one("read_titled")["keys"])
    catalogued = titled | (concepts.of_items.lengths > 0)
    return Facts(user_keys, item_keys, events, reviews, concepts, catalogued)


def assemble_concepts(records: Iterable[Mapping[str, Any]], item_keys: Ints) -> Concepts:
    """Each record has an iri, name, facet, labels, its parents' IRIs and its items' keys."""
    concepts = sorted(records, key=lambda concept: concept["iri"])
    position = {concept["iri"]: number for number, concept in enumerate(concepts)}
    numbers = np.arange(len(concepts))
    children = np.repeat(numbers, [len(concept["parents"]) for concept in concepts])
    parents = np.array([position[iri] for c in concepts for iri in c["parents"]], np.int32)
    held = np.repeat(numbers, [len(concept["items"]) for concept in concepts])
    holders = positions(item_keys, [key for concept in concepts for key in concept["items"]])
    return Concepts(
        [concept["name"] for concept in concepts],
        [concept["facet"] for concept in concepts],
        [concept["labels"] for concept in concepts],
        rows_from(children, parents, 1, len(concepts)),
        rows_from(holders[holders >= 0], held[holders >= 0], 1, len(item_keys)),
    )


def read_owned(database: Database, user_keys: Ints, workers: Workers) -> tuple[Ints, Ints]:
    """Each RATED edge, as its user's position in `user_keys` and its item's key."""

    def read(first: int, stop: int) -> tuple[Ints, Ints]:
        users, items = database.read_one("read_owned", users=user_keys[first:stop].tolist())
        return positions(user_keys, users), np.array(items, np.int64)

    blocks = workers.map_blocks("Reading interactions", read, len(user_keys), NODES)
    users, items = map(np.concatenate, zip(*blocks, strict=True))
    return users, items


def read_revision(database: Database) -> int:
    return int(database.read_one("read_revision")["revision"])
