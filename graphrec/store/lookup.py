"""Small reads that a request needs beside the model: ids, titles and concepts."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from graphrec.core.concept_names import best_fits, steps_of, unknown_concept
from graphrec.core.keys import keys_of
from graphrec.core.sparse import NO_KEYS, Ints
from graphrec.errors import unknown
from graphrec.model.seen import hiding_kinds
from graphrec.results import ItemName
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Reader


class SeenItems(NamedTuple):
    """A user's key, and the keys of the items that they have had and have rejected."""

    key: int
    owned: Ints
    rejected: Ints


class Hiding:
    """Which events keep an item out of a user's lists. `kinds` are the shop's at its build."""

    def __init__(self, kinds: list[str], event_weights: Mapping[str, float]) -> None:
        self.kinds = kinds
        self.hiding = hiding_kinds(kinds, event_weights) | {""}

        @lru_cache(1000)
        def hides(*own_kinds: str) -> bool:
            """For a pair with a kind of event that the build did not know."""
            return not hiding_kinds({*kinds, *own_kinds}, event_weights).isdisjoint(own_kinds)

        self.hides = hides

    def owned(self, events: Iterable[tuple[int, str, float]]) -> Ints:
        """From one user's items, kinds and ratings, as the query `read_owned` finds them."""
        owned, kinds_of = set(), defaultdict(list)
        for item, kind, rating in events:
            if kind in self.hiding or not isnan(rating):
                owned.add(item)
            else:
                kinds_of[item].append(kind)
        for item, kinds in kinds_of.items():
            if any(kind not in self.kinds for kind in kinds) and self.hides(*kinds):
                owned.add(item)
        return np.array(list(owned), np.int64)


def read_seen(database: Database, user_keys: Ints, hiding: Hiding) -> dict[str, SeenItems]:
    """By user id."""
    asked, seen = {"hiding": list(hiding.hiding), "known": hiding.kinds}, {}
    for batch in slices(len(user_keys), NODES):
        found = database.read_columns("read_owned", users=user_keys[batch].tolist(), **asked)
        for key, id, owned, unclear, rejected in zip(*found, strict=True):
            owned += [item for item, own_kinds in unclear if hiding.hides(*own_kinds)]
            disliked = np.array(rejected) if rejected else NO_KEYS
            seen[id] = SeenItems(key, np.array(owned, np.int64), disliked)
    return seen


def name_items(database: Database, keys: Ints) -> dict[int, ItemName]:
    names: dict[int, ItemName] = {}
    for batch in slices(len(keys := np.unique(keys))):
        found, pairs = database.read_columns("name_items", keys=keys[batch].tolist())
        names.update(zip(found, map(ItemName._make, pairs), strict=True))
    return names


def require_items(names: Container[int], ids: Sequence[str]) -> Ints:
    """Their keys."""
    for id, key in zip(ids, (keys := keys_of(ids)).tolist(), strict=True):
        if key not in names:
            raise unknown("item", id)
    return keys


def name_users(database: Database, keys: Ints) -> dict[int, str]:
    return dict(
        zip(*database.read_columns("name_users", keys=np.unique(keys).tolist()), strict=True)
    )


def known_keys(reader: Reader, role: str, keys: Ints) -> Ints:
    """`role` is "user" or "item"."""
    return np.array(reader.read_one(f"find_{role}s", keys=keys.tolist())["keys"], np.int64)


def items_within(database: Database, concept: str) -> Ints:
    """The items that have a concept, given by name, synonym, path or IRI, or one below it."""
    text = concept.strip()
    found = database.read("find_concepts", text=text, step=steps_of(text)[-1])
    best = best_fits(text, [(name, labels) for _, name, labels in found])
    iris = [found[position]["iri"] for position in best] + [iri for iri, *_ in found if iri == text]
    if not iris:
        raise unknown_concept(concept, database.read_one("read_concept_names")["names"])
    return np.array(database.read_one("read_items_within", iris=iris)["keys"], np.int64)
