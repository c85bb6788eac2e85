"""Guests' orders: anonymous baskets, with a HOLDS edge for each line.

Tables of lines are tables of events, with the basket's key as their `user`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Floats, Ints
from graphrec.store.batches import NODES, nullable, slices
from graphrec.store.database import Reader, Transaction
from graphrec.store.events import TYPES, event_table

# The id of a guest's order as a basket is this, and then the order's own.
ORDER = "order "


class BasketLines(NamedTuple):
    """Baskets and items are keys. `at` is in epoch milliseconds, and NaN is no time or quantity."""

    baskets: Ints
    items: Ints
    at: Floats
    kinds: NDArray[np.object_]
    quantities: Floats


def read_basket_lines(reader: Reader) -> BasketLines:
    """Every line of every guest's order. An empty kind is a purchase."""
    keys = keys_of(read_basket_ids(reader))
    columns = {"user": np.int64, "item": np.int64, "at": float, "kind": object, "quantity": float}
    blocks = [
        reader.read_columns("read_basket_lines", baskets=keys[batch].tolist())
        for batch in slices(len(keys), NODES)
    ]
    return BasketLines._make(
        np.array([value for block in blocks for value in block[name]], kind)
        for name, kind in columns.items()
    )


def read_basket_ids(reader: Reader) -> list[str]:
    return sorted(reader.read_one("read_basket_ids")["ids"])


def read_lines(reader: Reader, basket_keys: Ints) -> pd.DataFrame:
    return event_table(reader.read_columns("read_basket_lines", baskets=basket_keys.tolist()))


def create_baskets(transaction: Transaction, ids: list[str], revision: int) -> int:
    """Returns how many were new."""
    transaction.flush()
    before = transaction.nodes_created
    transaction.run("merge_baskets", keys=keys_of(ids).tolist(), ids=ids, revision=revision)
    return transaction.nodes_created - before


def replace_lines(transaction: Transaction, stale: pd.DataFrame, fresh: pd.DataFrame) -> None:
    """Drop the lines of each basket and item of `stale`, and make those of `fresh`."""
    if len(pairs := stale[["user", "item"]].drop_duplicates()):
        transaction.run(
            "delete_holds", baskets=pairs["user"].tolist(), items=pairs["item"].tolist()
        )
    if len(fresh):
        columns = {
            name: nullable(fresh[name].to_numpy()) if kind == "float64" else fresh[name].tolist()
            for name, kind in TYPES.items()
        }
        transaction.run("create_holds", **columns)


def drop_lines(transaction: Transaction, lines: pd.DataFrame) -> pd.DataFrame | None:
    """Those of each basket and item that exist, and the baskets that are then empty.

    Returns what those baskets held, if there are any.
    """
    keys = transaction.read_one("find_baskets", keys=np.unique(lines["user"]).tolist())["keys"]
    if not keys:
        return None
    held = read_lines(transaction, np.array(keys))
    replace_lines(transaction, lines[lines["user"].isin(keys)], lines[:0])
    transaction.run("delete_empty_baskets", keys=keys)
    return held
