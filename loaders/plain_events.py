"""Events that leave the reader of tables nothing to decide, and so can do without it.

It takes the reader tens of milliseconds to find that out, which a stream of events cannot afford.
"""

import re
from collections.abc import Mapping, Sequence
from math import isnan, nan
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from graphrec.core.arguments import LONGEST_ID
from graphrec.core.keys import key_of
from graphrec.core.list_ids import as_list_id
from graphrec.core.times import latest_time, plain_time
from graphrec.loaders.reading.cells import FORMULA_ERROR
from graphrec.loaders.reading.customers import MAY_STAND_IN
from graphrec.store.rated import StoredEvent
from graphrec.updates.event_batch import Interaction

MOST_PLAIN = 1000
_TEXTS = ("user_id", "item_id", "kind", "event_id", "review", "order_id")
_NUMBERS = ("rating", "quantity", "price")
_COLUMNS = frozenset([*_TEXTS, *_NUMBERS, "at", "list_id"])
# What a spreadsheet or a column of decimals makes of an id.
_MANGLED = re.compile(rf"-?\d+[.,]\d+|\d([.,]\d+)?E\+\d\d|{FORMULA_ERROR}")
_GUEST = re.compile(MAY_STAND_IN, re.IGNORECASE)


class _NotPlainError(Exception):
    pass


def plain_events(rows: Sequence[Mapping[str, Any]]) -> list[Interaction] | None:
    """None unless every row is plain. Ratings have yet to be checked against the shop's scale."""
    try:
        sent = [_interaction(row) for row in rows]
    except _NotPlainError:
        return None
    events = [event for _, event in sent]
    # Equal rows pair off with stored ones, and an order's lines lend each other their time.
    are_distinct = len({event[:2] for event in events}) == len(events)
    are_alike = len({isnan(event.at) for event in events}) == 1
    return sent if are_distinct and are_alike else None


def plain_table(source: object) -> list[Interaction] | None:
    """The same for a small DataFrame."""
    if not isinstance(source, pd.DataFrame) or len(source) > MOST_PLAIN:
        return None
    names = source.columns.tolist()
    if len(set(names)) < len(names) or source.index.names != [None]:
        return None
    return plain_events([dict(zip(names, row, strict=True)) for row in source.to_numpy(object)])


def request_table(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Rows that do need the reader, with their values as they were sent."""
    table = pd.DataFrame(rows, dtype=object)
    table.attrs["source"] = "The request"
    return table


def _interaction(row: Mapping[str, Any]) -> Interaction:
    if not _COLUMNS.issuperset(row):
        raise _NotPlainError
    user, item, kind, event_id, review, order = (_text(row.get(name)) for name in _TEXTS)
    rating, quantity, price = (_number(row.get(name)) for name in _NUMBERS)
    at = nan if _is_absent(row.get("at")) else plain_time(row["at"])
    if not (user and item and kind.isascii()) or _GUEST.fullmatch(user):
        raise _NotPlainError
    if at is None or at > latest_time() or quantity <= 0 or rating <= 0:
        raise _NotPlainError
    details = kind.lower(), event_id, review, order, quantity, price, as_list_id(row.get("list_id"))
    return Interaction(user, StoredEvent(key_of(user), key_of(item), rating, float(at), *details))


def _is_absent(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and isnan(cell))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        is_clean = len(cell) <= LONGEST_ID and cell.isprintable() and cell == cell.strip()
        if is_clean and not _MANGLED.fullmatch(cell):
            return str(cell)
    elif _is_absent(cell):
        return ""
    elif isinstance(cell, Integral) and not isinstance(cell, bool) and abs(int(cell)) < 2**63:
        return str(cell)
    raise _NotPlainError


def _number(cell: Any) -> float:
    if _is_absent(cell):
        return nan
    is_number = isinstance(cell, int | float | np.integer) and not isinstance(cell, bool)
    if is_number and abs(cell) < 2**53:
        return float(cell)
    raise _NotPlainError
