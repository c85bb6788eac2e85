"""Finding users by the start of their id, and items by words of their title or id."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.console.cards import Card
from graphrec.console.visit import Page, Visit
from graphrec.core.keys import key_of
from graphrec.core.sparse import Ints
from graphrec.errors import DatabaseError
from graphrec.model.specs import POPULARITY
from graphrec.store.summaries import users_by_prefix

FOUND, SUGGESTED, MOST_WORDS = 24, 6, 8


class _Texts(NamedTuple):
    """Best-sellers first."""

    keys: Ints
    texts: pa.Array


def show(visit: Visit) -> Page:
    text = visit.address.get("q")
    users, items = find_users(visit, text, FOUND), find_items(visit, text, FOUND)
    return Page("search", {"text": text, "users": users, "items": items, "most": FOUND})


def find_users(visit: Visit, text: str, limit: int = SUGGESTED) -> list[str]:
    found = list(visit.named({key_of(text): None}))
    with suppress(DatabaseError):  # a whole id is found without the server
        found += users_by_prefix(visit.database, text, limit)
    return list(dict.fromkeys(found))[:limit]


def find_items(visit: Visit, text: str, limit: int = SUGGESTED) -> list[Card]:
    """One with that very id comes first."""
    keys, texts = visit.snapshot.stock.remembered("texts to search", lambda: _texts(visit))
    for word in text.casefold().split()[:MOST_WORDS]:
        has_word = pc.match_substring(texts, word)
        keys, texts = keys[has_word.to_numpy(zero_copy_only=False)], texts.filter(has_word)
    return list(visit.cards([key_of(text), *keys[:limit].tolist()]).values())[:limit]


def _texts(visit: Visit) -> _Texts:
    keys = visit.snapshot.stock.keys
    popularity = visit.model.table(POPULARITY)["popularity"]
    keys = np.append(keys[np.argsort(-popularity, kind="stable")], keys[len(popularity) :])
    names = visit.snapshot.directory.item_names(keys)
    found = map(names.get, keys.tolist())
    texts = [f"{name.id} {name.title or ''}".casefold() if name else "" for name in found]
    return _Texts(keys, pa.array(texts, pa.large_string()))
