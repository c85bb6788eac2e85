"""The graph's facts, read into arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphrec.engine.arrays import Ints, Rows, positions, rows_from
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


def read_changed_users(database: Database, since: int) -> Names:
    return _names(database, "read_changed_users", since=since)


def _names(database: Database, query: str, **parameters: int) -> Names:
    keys, ids = database.read_one(query, **parameters)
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
    titles, groups = assemble_items(item_keys, *database.read_one("read_titles"))
    follows = assemble_follows(user_keys, *database.read_one("read_follows"))
    return Facts(user_keys, item_keys, events, reviews, concepts, titles, groups, follows)


def assemble_items(
    item_keys: Ints, keys: ArrayLike, titles: Sequence[str], groups: Sequence[str]
) -> tuple[NDArray[np.object_], Ints]:
    """Each item's title and the number of its product group. An empty text means none."""
    places, all_titles = positions(item_keys, keys), np.full(len(item_keys), "", object)
    all_titles[places[places >= 0]] = np.array(titles, object)[places >= 0]
    leaders: dict[str, int] = {}
    numbers = np.arange(len(item_keys))
    for place, group in sorted(zip(places.tolist(), groups, strict=True)):
        if group and place >= 0:
            numbers[place] = leaders.setdefault(group, place)
    return all_titles, np.unique(numbers, return_inverse=True)[1].astype(np.int32)


def assemble_follows(
    user_keys: Ints, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike
) -> Rows:
    starts, ends = positions(user_keys, sources), positions(user_keys, targets)
    order = np.argsort(ends)
    order = order[(starts[order] >= 0) & (ends[order] >= 0) & (np.asarray(weights)[order] > 0)]
    return rows_from(starts[order], ends[order], np.asarray(weights)[order], len(user_keys))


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


def read_owned(database: Database, user_keys: Ints, workers: Workers) -> list[Ints]:
    """For each user, the keys of their items."""

    def read(first: int, stop: int) -> list[Ints]:
        keys = user_keys[first:stop].tolist()
        owned = dict(zip(*database.read_one("read_owned", users=keys), strict=True))
        return [np.array(owned.get(key, ()), np.int64) for key in keys]

    blocks = workers.map_blocks("Reading interactions", read, len(user_keys), NODES)
    return [items for block in blocks for items in block]


def read_revision(database: Database) -> int:
    return int(database.read_one("read_revision")["revision"])
