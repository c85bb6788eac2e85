"""Small reads that a request needs beside the model: ids, titles and concepts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphrec.concept_names import best_fits, unknown_concept
from graphrec.engine.arrays import Ints
from graphrec.errors import UnknownIdError
from graphrec.keys import keys_of
from graphrec.store.batches import slices
from graphrec.store.database import Database


class ItemName(NamedTuple):
    id: str
    title: str | None


def owned_by(database: Database, user_id: str) -> Ints:
    found = database.read("read_user", id=user_id)
    if not found:
        raise UnknownIdError(f"There is no user {user_id!r}. Ids must match exactly as loaded.")
    return np.array(found[0]["owned"], np.int64)


def name_items(database: Database, keys: Ints) -> dict[int, ItemName]:
    names: dict[int, ItemName] = {}
    for batch in slices(len(keys := np.unique(keys))):
        found, pairs = database.read_one("name_items", keys=keys[batch].tolist())
        names.update(zip(found, map(ItemName._make, pairs), strict=True))
    return names


def name_users(database: Database, keys: Ints) -> dict[int, str]:
    return dict(zip(*database.read_one("name_users", keys=np.unique(keys).tolist()), strict=True))


def count_known(database: Database, role: str, ids: Sequence[str]) -> int:
    """`role` is "user" or "item"."""
    return int(database.read_one(f"count_{role}s", keys=keys_of(ids).tolist())["known"])


def read_stock(database: Database, since: int) -> tuple[Ints, Ints]:
    """The keys of the items that have come or changed since a revision, and of withdrawn ones."""
    later, withdrawn = database.read_one("read_stock", since=since)
    return np.array(later, np.int64), np.array(withdrawn, np.int64)


def items_within(database: Database, concept: str) -> Ints:
    """The items that have a concept, given by name, synonym or IRI, or one below it."""
    found = database.read("find_concepts", text=concept.strip())
    if not found:
        raise unknown_concept(concept, database.read_one("read_concept_names")["names"])
    best = best_fits(concept, [(name, labels) for _, name, labels in found])
    iris = [found[position]["iri"] for position in best] or [concept.strip()]
    return np.array(database.read_one("read_items_within", iris=iris)["keys"], np.int64)


def read_counts(database: Database) -> dict[str, Any]:
    return dict(database.read_one("read_status"))
