"""The graph's facts, read into arrays."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphrec.core.columns import compact, constant, joined
from graphrec.core.sparse import NO_KEYS, Csr, Ints, csr_from, index_of
from graphrec.core.workers import Workers
from graphrec.model.facts import Concepts, Events, Facts, at_order_times, order_numbers
from graphrec.store.baskets import BasketLines, read_basket_lines
from graphrec.store.batches import NODES
from graphrec.store.database import Database, Reader
from graphrec.store.feedback import read_credit
from graphrec.store.rated import Columns

EVENT_TYPES: dict[str, Any] = {"user": np.int64, "item": np.int64, "rating": float, "at": float}
EVENT_TYPES |= {"quantity": float, "kind": object, "review": object}


class Names(NamedTuple):
    """Sorted keys, and the id of each."""

    keys: Ints
    ids: NDArray[np.object_]


def read_users(database: Database) -> Names:
    return _names(database, "read_users")


def read_user_properties(database: Database, keys: Ints) -> list[dict[str, Any]]:
    return [own for (own,) in database.read("read_user_properties", users=keys.tolist())]


def read_items(database: Database) -> Names:
    return _names(database, "read_items")


def _names(database: Database, query: str) -> Names:
    keys, ids = database.read_columns(query)
    order = np.argsort(keys := np.array(keys, np.int64))
    return Names(keys[order], np.array(ids, object)[order])


def event_columns(found: Columns) -> list[NDArray[Any]]:
    """The columns of EVENT_TYPES, and then the numbers of the orders."""
    columns = {name: np.array(found[name], kind) for name, kind in EVENT_TYPES.items()}
    orders = np.array(found["order_id"], object)
    columns["at"] = at_order_times(columns["user"], orders, columns["at"])
    return [*columns.values(), order_numbers(orders)]


def read_event_columns(
    reader: Reader, user_keys: Ints, reviews: bool, workers: Workers
) -> list[NDArray[Any]]:
    def read(first: int, stop: int) -> list[NDArray[Any]]:
        return _read_block(reader, user_keys[first:stop], reviews)

    blocks = workers.here.map_blocks("Reading interactions", read, len(user_keys), NODES // 2)
    return list(map(np.concatenate, zip(*blocks, strict=True)))


def _read_block(reader: Reader, user_keys: Ints, reviews: bool) -> list[NDArray[Any]]:
    asked = {"users": user_keys.tolist(), "items": None, "ids": False, "reviews": reviews}
    found = reader.read_columns("read_events", **asked)
    # The driver makes a string for each event's kind.
    return event_columns(dict(found) | {"kind": list(map(sys.intern, found["kind"]))})


def sample_interactions(reader: Reader, n_users: int) -> list[dict[str, str]]:
    """A `user_id` and an `item_id` for each of some users."""
    return list(map(dict, reader.read("sample_interactions", users=n_users)))


def read_raters(reader: Reader, item_keys: Ints, most: int | None = None) -> tuple[Ints, Ints]:
    """The raters of the items that have no more than `most`; and the items that have more."""
    if not len(item_keys):
        return NO_KEYS, NO_KEYS
    raters, hubs = reader.read_one("read_raters", items=item_keys.tolist(), most=most)
    return np.array(raters, np.int64), np.array(hubs, np.int64)


def read_first_raters(reader: Reader, item_key: int, count: int) -> Ints:
    found = reader.read_one("read_first_raters", item=item_key, count=count)
    return np.array(found["keys"], np.int64)


def read_follows(reader: Reader, user_keys: Ints) -> list[NDArray[Any]]:
    """Sources, targets and weights."""
    found = reader.read_columns("read_follows", users=user_keys.tolist())
    return list(map(np.array, found, (np.int64, np.int64, float), strict=True))


def read_facts(database: Database, workers: Workers) -> Facts:
    customer_keys = read_users(database).keys
    lines = read_basket_lines(database)
    guest_keys = np.unique(lines.baskets)
    user_keys = np.union1d(customer_keys, guest_keys)

    def read(first: int, stop: int) -> list[NDArray[Any]]:
        users, items, *rest = _read_block(database, customer_keys[first:stop], True)
        return [index_of(user_keys, users), items, *map(compact, rest)]

    blocks = workers.here.map_blocks("Reading interactions", read, len(customer_keys), NODES // 2)
    blocks.append(_as_block(lines, user_keys))
    # Items are read after events, so that a load under way cannot leave an event without its item.
    item_keys = read_items(database).keys
    for block in blocks:
        block[1] = index_of(item_keys, block[1])
    users, items, ratings, times, quantities, kinds, reviews, orders = map(
        joined, zip(*blocks, strict=True)
    )
    events = Events(users, items, ratings, times, quantities)
    concepts = assemble_concepts(database.read("read_concepts"), item_keys)
    described = assemble_items(item_keys, *database.read_columns("read_titles"))
    # To ask each user walks through all their edges, which is as slow as reading the events.
    n_follows, n_feedback = database.read_one("count_follows_and_feedback")
    stated = read_follows(database, customer_keys if n_follows else NO_KEYS)
    follows = assemble_follows(user_keys, *stated)
    credit = read_credit(database, customer_keys if n_feedback else NO_KEYS)
    facts = Facts(
        user_keys,
        item_keys,
        events,
        kinds,
        reviews,
        concepts,
        *described,
        follows,
        credit,
        guest_keys=guest_keys,
        orders=orders,
    )
    # Forgetting a user meanwhile may have taken an item away.
    return facts if events.items.min(initial=0) >= 0 else facts.keeping(events.items >= 0)


def _as_block(lines: BasketLines, user_keys: Ints) -> list[NDArray[Any]]:
    """Each guest's basket is one order, with no ratings or reviews."""
    count = len(lines.baskets)
    return [
        index_of(user_keys, lines.baskets),
        lines.items,
        constant(np.nan, count),
        lines.at,
        compact(lines.quantities),
        compact(lines.kinds),
        compact(np.full(count, "", object)),
        np.ones(count, np.int32),
    ]


class NewItem(NamedTuple):
    """`concepts` are pairs of facet and name, with all their ancestors."""

    words: str
    group: str | None
    concepts: list[list[str]]


def read_new_items(reader: Reader, keys: Ints) -> list[NewItem]:
    found = {
        key: NewItem(words_of(texts), group, concepts)
        for key, texts, group, concepts in reader.read("read_new_items", keys=keys.tolist())
    }
    return [found[key] for key in keys.tolist()]


def read_group_members(reader: Reader, groups: list[str]) -> dict[str, Ints]:
    found = reader.read("read_group_members", groups=groups) if groups else []
    return {name: np.array(keys, np.int64) for name, keys in found}


def words_of(cells: Iterable[str | list[str] | None]) -> str:
    """An item's text columns as one text."""
    return " ".join(cell if isinstance(cell, str) else " ".join(cell) for cell in cells if cell)


def assemble_items(
    item_keys: Ints, keys: ArrayLike, texts: Sequence[Any], groups: Sequence[str]
) -> tuple[NDArray[np.object_], Ints]:
    """Each item's words and the number of its product group. An empty text means none."""
    places, all_titles = index_of(item_keys, keys), np.full(len(item_keys), "", object)
    all_titles[places[places >= 0]] = np.array(list(map(words_of, texts)), object)[places >= 0]
    leaders: dict[str, int] = {}
    numbers = np.arange(len(item_keys))
    for place, group in sorted(zip(places.tolist(), groups, strict=True)):
        if group and place >= 0:
            numbers[place] = leaders.setdefault(group, place)
    return all_titles, np.unique(numbers, return_inverse=True)[1].astype(np.int32)


def assemble_follows(
    user_keys: Ints, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike
) -> Csr:
    starts, ends = index_of(user_keys, sources), index_of(user_keys, targets)
    order = np.argsort(ends)
    order = order[(starts[order] >= 0) & (ends[order] >= 0) & (np.asarray(weights)[order] > 0)]
    return csr_from(starts[order], ends[order], np.asarray(weights)[order], len(user_keys))


def assemble_concepts(records: Iterable[Mapping[str, Any]], item_keys: Ints) -> Concepts:
    """Each record has an iri, name, facet, labels, its parents' IRIs and its items' keys."""
    concepts = sorted(records, key=lambda concept: concept["iri"])
    position = {concept["iri"]: number for number, concept in enumerate(concepts)}
    numbers = np.arange(len(concepts))
    children = np.repeat(numbers, [len(concept["parents"]) for concept in concepts])
    parents = np.array([position[iri] for c in concepts for iri in c["parents"]], np.int32)
    held = np.repeat(numbers, [len(concept["items"]) for concept in concepts])
    holders = index_of(item_keys, [key for concept in concepts for key in concept["items"]])
    return Concepts(
        [concept["name"] for concept in concepts],
        [concept["facet"] for concept in concepts],
        [concept["labels"] for concept in concepts],
        csr_from(children, parents, 1, len(concepts)),
        csr_from(holders[holders >= 0], held[holders >= 0], 1, len(item_keys)),
    )
