"""Other tables of users and items: feedback, pairs to predict, and recommendation lists."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import Floats, numbers, texts
from graphrec.loaders.reading.customers import whole_ids
from graphrec.loaders.reading.list_ids import list_ids
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.sources import Source, open_table
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.times import past_times, with_clock

_LARGEST_RANK = 10**9
_YES = ["true", "t", "yes", "y", "1", "+1", "like", "liked", "up"]
_NO = ["false", "f", "no", "n", "0", "-1", "dislike", "disliked", "down"]


def read_feedback(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, liked, event_id, at, list_id`."""
    required = roles.USER, roles.ITEM, roles.LIKED
    table, frame = _pairs(source, reading, required, (roles.EVENT, roles.TIME, roles.LIST))
    verdict, event, time = table.require(roles.LIKED), table.use(roles.EVENT), table.use(roles.TIME)
    lists, notes = table.use(roles.LIST), list[str]()
    words = texts(verdict).str.lower().str.replace(r"[.,]0+$", "", regex=True)
    verdict.refuse(~words.isin(_YES + _NO), "is neither a like nor a dislike. Write true or false.")
    frame = frame.assign(
        liked=words.isin(_YES).to_numpy(),
        event_id=texts(event).array if event else "",
        at=past_times(with_clock(time)) if time else np.nan,
        list_id=list_ids(lists, notes) if lists else "",
    )
    table.report()
    table.request.reading.findings[-1].notes.extend(notes)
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
    users, items = (whole_ids(table.require(role)) for role in required[:2])
    return table, pd.DataFrame({"user_id": users.array, "item_id": items.array})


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
