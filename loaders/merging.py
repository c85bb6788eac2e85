"""Which events of a file are new, and which the graph already knows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphrec.core.sparse import Ints

PAIR = ["user", "item"]
DETAILS = ["at", "kind", "rating", "review"]
ABSENT = {"at": np.nan, "kind": "", "rating": np.nan, "review": ""}


class Merge(NamedTuple):
    """`stale` and `fresh` hold all events, before and after, of the pairs that change."""

    stale: pd.DataFrame
    fresh: pd.DataFrame
    new: int
    updated: int


def merge_events(stored: pd.DataFrame, incoming: pd.DataFrame) -> Merge:
    """An event is known by its id, else by its time and kind, within its user and item.

    Identical rows pair off one to one, so they count as often as one file has them. A known
    event takes the file's details where the file gives any.
    """
    incoming = one_row_per_event_id(incoming)
    if not len(stored):
        return Merge(stored, incoming, len(incoming), 0)
    twins = _match(incoming, stored, [*PAIR, "event_id", *DETAILS])
    incoming = incoming[twins < 0].sort_values(DETAILS)
    unclaimed = stored.drop(stored.index[twins[twins >= 0]]).sort_values(DETAILS)
    known = _match(_identity(incoming), _identity(unclaimed), [*PAIR, "event_id", "at", "kind"])

    before = unclaimed.iloc[known[known >= 0]]
    after = incoming[known >= 0].set_axis(before.index)
    for column, absent in ABSENT.items():
        after[column] = after[column].mask(after[column].isin([absent]), before[column])
    updated = after[(after.fillna(np.inf) != before.fillna(np.inf)).any(axis=1)]
    changes = pd.concat([incoming[known < 0], updated])
    stale = stored[_pairs(stored).isin(_pairs(changes))]
    fresh = pd.concat([stale.drop(updated.index), changes], ignore_index=True)
    return Merge(stale, fresh, int((known < 0).sum()), len(updated))


def one_row_per_event_id(events: pd.DataFrame) -> pd.DataFrame:
    named = events["event_id"] != ""
    if not named.any():
        return events
    ordered = events[named].sort_values(DETAILS, na_position="first")
    return pd.concat([events[~named], ordered.drop_duplicates([*PAIR, "event_id"], keep="last")])


def _identity(events: pd.DataFrame) -> pd.DataFrame:
    named = events["event_id"] != ""
    return events.assign(at=events["at"].mask(named), kind=events["kind"].mask(named, ""))


def _match(some: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> Ints:
    """For each row of `some`, the position of a row of `others` that is its own equal, or -1."""

    def numbered(events: pd.DataFrame) -> pd.DataFrame:
        repeat = events.groupby(columns, dropna=False, sort=False).cumcount()
        return events[columns].assign(repeat=repeat)

    theirs = numbered(others).assign(position=np.arange(len(others)))
    joined = numbered(some).merge(theirs, how="left", on=[*columns, "repeat"])
    return joined["position"].fillna(-1).to_numpy(np.int64)


def _pairs(events: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(events[PAIR])
