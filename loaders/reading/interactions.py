"""Tables of users and items: interactions, pairs to predict, and recommendation lists."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import Floats, ids, numbers, texts
from graphrec.loaders.reading.sources import Source, open_table
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.times import times

_LARGEST_RANK = 10**9
_YES = ["true", "t", "yes", "y", "1", "+1", "like", "liked", "up"]
_NO = ["false", "f", "no", "n", "0", "-1", "dislike", "disliked", "down"]


def read_interactions(source: Source) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, rating, at, kind, event_id, review`.

    `at` is in epoch milliseconds. An absent number is NaN, and absent text is empty.
    """
    table, frame = _pairs(source)
    rating, time = table.find(roles.RATING), _time_column(table)
    kind, event, review = map(table.find, (roles.KIND, roles.EVENT, roles.REVIEW))
    blank = pd.array(pa.repeat(pa.scalar("", pa.large_string()), len(frame)), dtype="str")
    details = {
        "rating": numbers(rating) if rating else np.nan,
        "at": times(time) if time else np.nan,
        "kind": texts(kind).str.lower().array if kind else blank.copy(),
        "event_id": texts(event).array if event else blank.copy(),
        "review": texts(review).str.replace("\r\n", "\n").array if review else blank.copy(),
    }
    return pd.concat([frame, pd.DataFrame(details, copy=False)], axis=1)


def read_feedback(source: Source) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, liked, event_id, at`."""
    table, frame = _pairs(source, roles.LIKED)
    verdict, event, time = table.require(roles.LIKED), table.find(roles.EVENT), _time_column(table)
    words = texts(verdict).str.lower().str.replace(r"[.,]0+$", "", regex=True)
    verdict.refuse(~words.isin(_YES + _NO), "is neither a like nor a dislike. Write true or false.")
    return frame.assign(
        liked=words.isin(_YES).to_numpy(),
        event_id=texts(event).array if event else "",
        at=times(time) if time else np.nan,
    )


def read_pairs(source: Source) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id`. Other columns are not looked at."""
    return _pairs(source)[1]


def read_lists(source: Source) -> pd.DataFrame:
    """Every row in order, as `user_id, item_id, rank`, with 1 for the best."""
    table, frame = _pairs(source)
    table.require(roles.ITEM).refuse(
        frame.duplicated(), "is in this user's list twice. Keep one row for each user and item."
    )
    users = frame["user_id"]
    if rank := table.find(roles.RANK):
        frame["rank"] = _stated_ranks(rank, users)
    elif score := table.find(roles.SCORE):
        frame["rank"] = pd.Series(-_filled(score)).groupby(users).rank(method="first")
    else:
        frame["rank"] = users.groupby(users).cumcount() + 1
    return frame.astype({"rank": np.int64})


def _pairs(source: Source, *more: roles.Role) -> tuple[Table, pd.DataFrame]:
    table = open_table(source, (roles.USER, roles.ITEM, *more))
    users, items = ids(table.require(roles.USER)), ids(table.require(roles.ITEM))
    return table, pd.DataFrame({"user_id": users.array, "item_id": items.array})


def _time_column(table: Table) -> Column | None:
    """The column of times, joined with the time of day where that has a column of its own."""
    day, clock = table.find(roles.TIME), table.find(roles.CLOCK)
    if day and clock and day.name != clock.name:
        days, clocks = texts(day), texts(clock)
        if clocks.str.match(r"\d\d?:\d\d").any():
            days = days.str.removesuffix(" 00:00:00")
            if not days.str.contains(r":|^\d{9}").any():
                return replace(day, cells=(days + " " + clocks).str.strip())
    return day


def _filled(column: Column) -> Floats:
    values = numbers(column)
    column.refuse(np.isnan(values), "is empty. Fill it in, or remove the row.")
    return values


def _stated_ranks(column: Column, users: "pd.Series[str]") -> Floats:
    ranks = _filled(column)
    column.refuse(
        (ranks < 0) | (ranks > _LARGEST_RANK) | (ranks % 1 != 0),
        "is not a place in a list. Number each user's items 1, 2, 3 and so on.",
    )
    column.refuse(
        pd.DataFrame({"user": users, "rank": ranks}).duplicated(),
        "is in this user's list twice. Give each of a user's items its own rank.",
    )
    # Gaps stay: closing them would flatter the list.
    return ranks + 1 if ranks.min() == 0 else ranks
