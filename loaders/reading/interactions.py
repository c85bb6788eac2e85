"""Tables of users and items: interactions, pairs to predict, and recommendation lists."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphrec.loaders.reading import roles
from graphrec.loaders.reading.carried import carried_attributes
from graphrec.loaders.reading.catalogue import Attributes
from graphrec.loaders.reading.cells import Floats, ids, numbers, texts
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.sources import Source, open_table
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.times import times

_LARGEST_RANK = 10**9
_YES = ["true", "t", "yes", "y", "1", "+1", "like", "liked", "up"]
_NO = ["false", "f", "no", "n", "0", "-1", "dislike", "disliked", "down"]


def read_interactions(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, rating, at, kind, event_id, review`.

    `at` is in epoch milliseconds. An absent number is NaN, and absent text is empty.
    """
    table, frame = _interactions(source, reading)
    table.report()
    return frame


def read_interactions_with_items(
    source: Source, reading: Reading | None = None
) -> tuple[pd.DataFrame, dict[str, Attributes]]:
    """The interactions, and the attributes of items that the table's other columns hold."""
    table, frame = _interactions(source, reading)
    items, columns = carried_attributes(table, frame[["user_id", "item_id"]])
    table.report(columns)
    return frame, items


def _interactions(source: Source, reading: Reading | None) -> tuple[Table, pd.DataFrame]:
    optional = (roles.RATING, roles.TIME, roles.KIND, roles.EVENT, roles.REVIEW)
    table = open_table(source, reading, (roles.USER, roles.ITEM), optional)
    readers: dict[str, tuple[Column | None, Callable[[Column], Any]]] = {
        "user_id": (table.require(roles.USER), lambda column: ids(column).array),
        "item_id": (table.require(roles.ITEM), lambda column: ids(column).array),
        "rating": (table.use(roles.RATING), numbers),
        "at": (_time_column(table), times),
        "kind": (table.use(roles.KIND), lambda column: texts(column).str.lower().array),
        "event_id": (table.use(roles.EVENT), lambda column: texts(column).array),
        "review": (table.use(roles.REVIEW), lambda c: texts(c).str.replace("\r\n", "\n").array),
        "order_id": (table.use(roles.ORDER), lambda column: texts(column).array),
        "quantity": (table.use(roles.QUANTITY), numbers),
        "price": (table.use(roles.PRICE), numbers),
    }
    # Columns are checked side by side, unless they must agree on which rows are skipped.
    with ThreadPoolExecutor(1 if table.request.reading.skip_bad_rows else None) as pool:
        found = {name: pool.submit(read, own) for name, (own, read) in readers.items() if own}
        blank = pd.array(pa.repeat(pa.scalar("", pa.large_string()), len(table.frame)), dtype="str")
        absent = {
            name: np.nan if name in ("rating", "at", "quantity", "price") else blank.copy()
            for name in readers
        }
        columns = absent | {name: future.result() for name, future in found.items()}
    return table, table.kept(pd.DataFrame(columns, copy=False))


def read_feedback(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, liked, event_id, at`."""
    required = roles.USER, roles.ITEM, roles.LIKED
    table, frame = _pairs(source, reading, required, (roles.EVENT, roles.TIME))
    verdict, event, time = table.require(roles.LIKED), table.use(roles.EVENT), _time_column(table)
    words = texts(verdict).str.lower().str.replace(r"[.,]0+$", "", regex=True)
    verdict.refuse(~words.isin(_YES + _NO), "is neither a like nor a dislike. Write true or false.")
    frame = frame.assign(
        liked=words.isin(_YES).to_numpy(),
        event_id=texts(event).array if event else "",
        at=times(time) if time else np.nan,
    )
    table.report()
    return table.kept(frame)


def read_pairs(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id`. Other columns are not looked at."""
    table, frame = _pairs(source, reading)
    table.report()
    return table.kept(frame)


def read_lists(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, rank`, with 1 for the best."""
    table, frame = _pairs(source, reading, (roles.LIST_USER, roles.LIST_ITEM))
    rank = table.use(roles.RANK)
    score = None if rank else table.use(roles.SCORE)
    if order := rank or score:
        frame["rank"] = _filled(order)
    _refuse_repeats(
        table.require(roles.LIST_ITEM),
        frame[["user_id", "item_id"]],
        "Keep one row for each user and item.",
    )
    if rank:
        _check_ranks(rank, frame)
    table.report()
    frame = table.kept(frame)
    by_user = frame.groupby("user_id")
    if rank:  # gaps stay: closing them would flatter the list
        frame["rank"] += int(frame["rank"].min() == 0)
    elif score:
        frame["rank"] = by_user["rank"].rank(method="first", ascending=False)
    else:
        frame["rank"] = by_user.cumcount() + 1
    return frame.astype({"rank": np.int64})


def _pairs(
    source: Source,
    reading: Reading | None,
    required: Sequence[roles.Role] = (roles.USER, roles.ITEM),
    optional: Sequence[roles.Role] = (),
) -> tuple[Table, pd.DataFrame]:
    """The first two of the required roles are the user and the item."""
    table = open_table(source, reading, required, optional)
    users, items = (ids(table.require(role)) for role in required[:2])
    return table, pd.DataFrame({"user_id": users.array, "item_id": items.array})


def _time_column(table: Table) -> Column | None:
    """The column of times, joined with the time of day where that has a column of its own."""
    day = table.use(roles.TIME)
    if day and (clock := table.find(roles.CLOCK)) and day.name != clock.name:
        days, clocks = texts(day), texts(clock)
        if clocks.str.match(r"\d\d?:\d\d").any():
            days = days.str.removesuffix(" 00:00:00")
            if not days.str.contains(r":|^\d{9}").any():
                table.use(roles.CLOCK)
                return replace(day, cells=(days + " " + clocks).str.strip())
    return day


def _filled(column: Column) -> Floats:
    values = numbers(column)
    column.refuse(np.isnan(values), "is empty. Fill it in, or remove the row.")
    return values


def _check_ranks(column: Column, lists: pd.DataFrame) -> None:
    ranks = lists["rank"]
    column.refuse(
        (ranks < 0) | (ranks > _LARGEST_RANK) | (ranks % 1 != 0),
        "is not a place in a list. Number each user's items 1, 2, 3 and so on.",
    )
    _refuse_repeats(column, lists[["user_id", "rank"]], "Give each of a user's items its own rank.")


def _refuse_repeats(column: Column, keys: pd.DataFrame, way_out: str) -> None:
    good = np.flatnonzero(column.table.good)
    repeats = good[keys.iloc[good].duplicated()]
    column.refuse_rows(repeats, f"is in this user's list twice. {way_out}")
