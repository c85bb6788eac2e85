"""The catalogue's columns, as a list reads them."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.store.batches import NODES, slices
from graphrec.store.catalogue import property_of
from graphrec.store.database import Database

type Cell = str | int | float | bool | date | tuple[str, ...]


def read_cells(database: Database, name: str) -> dict[int, Cell]:
    """By item key. An item that lacks the column is absent."""
    keys, cells = database.read_columns("read_cells", name=property_of(name))
    return dict(zip(keys, map(_as_cell, cells), strict=True))


def read_cells_of(
    database: Database, names: Sequence[str], keys: Ints
) -> dict[int, list[Cell | None]]:
    found: dict[int, list[Cell | None]] = {}
    properties = list(map(property_of, names))
    for batch in slices(len(keys) if names else 0, NODES):
        rows = database.read("read_cells_of", names=properties, keys=keys[batch].tolist())
        found |= {key: list(map(_as_cell, cells)) for key, cells in rows}
    return found


def read_listing_times(database: Database) -> tuple[Ints, Floats]:
    """The items that a catalogue has, and when each was first loaded from one."""
    keys, times = database.read_columns("read_listing_times")
    return np.array(keys, np.int64), np.array(times, float)


def _as_cell(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(value)
    return value.to_native() if hasattr(value, "to_native") else value
