"""Small reads that a request needs beside the model: ids, titles and concepts."""

import difflib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphrec.engine.arrays import Ints
from graphrec.errors import UnknownIdError
from graphrec.keys import keys_of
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
    found = database.read("name_items", keys=np.unique(keys).tolist())
    return {key: ItemName(id, title) for key, id, title in found}


def name_users(database: Database, keys: Ints) -> dict[int, str]:
    return dict(zip(*database.read_one("name_users", keys=np.unique(keys).tolist()), strict=True))


def count_known_items(database: Database, ids: Sequence[str]) -> int:
    return int(database.read_one("count_items", keys=keys_of(ids).tolist())["items"])


def find_items(database: Database, ids: Sequence[str]) -> Ints:
    keys = keys_of(ids)
    known = name_items(database, keys) if ids else {}
    for id, key in zip(ids, keys.tolist(), strict=True):
        if key not in known:
            raise UnknownIdError(f"There is no item {id!r}. Ids must match exactly as loaded.")
    return keys


def items_within(database: Database, concept: str) -> Ints:
    """The items that have a concept, given by name, synonym or IRI, or one below it."""
    found = database.read("find_concepts", text=concept.strip())
    if not found:
        names = {name.lower(): name for name in database.read_one("read_concept_names")["names"]}
        close = [names[name] for name in difflib.get_close_matches(concept.lower(), names)]
        hint = f"Did you mean {' or '.join(map(repr, close))}?"
        if not close:
            hint = "Concepts come from the catalogue: see `graphrec load --items`."
        raise UnknownIdError(f"There is no concept {concept!r}. {hint}")
    iris = [iri for iri, fit in found if fit == found[0]["fit"]]
    return np.array(database.read_one("read_items_within", iris=iris)["keys"], np.int64)


def read_counts(database: Database) -> dict[str, Any]:
    return dict(database.read_one("read_status"))
