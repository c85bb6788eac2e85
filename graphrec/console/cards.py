"""Items as the pages show them: a title, and the catalogue's price and image."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.errors import DatabaseError
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.fields import Cell

_IMAGE_COLUMN = re.compile(r"image|img|photo|picture|thumbnail|imurl")
_ABOUT_AN_IMAGE = re.compile(r"(?<![a-z])(alt|position|width|height|count)(?![a-z])")
# A cell may list several addresses.
_FIRST_ADDRESS = re.compile(r"https?://[^/\s].*?(?=\s*[|,;]\s*https?://|$)", re.IGNORECASE)
MOST_IMAGE_COLUMNS = 3


class Card(NamedTuple):
    id: str
    title: str
    price: float | None = None
    image: str | None = None


def cards_of(snapshot: Snapshot, keys: Ints, has_database: bool) -> dict[int, Card]:
    """By key and in that order, without those that are no item's."""
    fields, names = snapshot.directory.fields, snapshot.directory.item_names(keys)
    known = [key for key in keys.tolist() if key in names]
    cards = {key: Card(names[key].id, names[key].title or names[key].id) for key in known}
    prices = [name for name in fields.names() if name == "price"]
    with suppress(DatabaseError):  # a column's first use needs the server
        columns = prices + image_columns(fields.names())
        rows = fields.rows(columns, np.array(known, np.int64)) if has_database else []
        for key, row in zip(known, rows, strict=False):
            price = row[0] if prices and isinstance(row[0], int | float) else None
            cards[key] = cards[key]._replace(price=price, image=first_image(row[len(prices) :]))
    return cards


def image_columns(names: Iterable[str]) -> list[str]:
    """A variant's own image comes before its product's."""
    found = [n for n in names if _IMAGE_COLUMN.search(n) and not _ABOUT_AN_IMAGE.search(n)]
    return sorted(found, key=lambda name: ("variant" not in name, len(name)))[:MOST_IMAGE_COLUMNS]


def first_image(cells: Iterable[Cell | None]) -> str | None:
    for cell in cells:
        for text in cell if isinstance(cell, tuple) else [cell]:
            if isinstance(text, str) and (found := _FIRST_ADDRESS.match(text.strip())):
                return found[0]
    return None
