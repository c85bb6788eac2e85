"""Which events of a file are new, and which the graph already knows."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphrec.core.event_kinds import UNPAID, VOIDED, is_order_line
from graphrec.core.sparse import Ints
from graphrec.store.events import TYPES

PAIR = ["user", "item"]
ABSENT = {"at": np.nan, "kind": "", "rating": np.nan, "review": ""}
ABSENT |= {"order_id": "", "quantity": np.nan, "price": np.nan, "list_id": ""}
DETAILS = list(ABSENT)

# Of the incoming and the stored events, those that a rule can pair off, by the columns it keeps.
Rule = Callable[[pd.DataFrame, pd.DataFrame], tuple[pd.DataFrame, pd.DataFrame]]


class Merge(NamedTuple):
    """`stale` and `fresh` hold all events, before and after, of the pairs that change."""

    stale: pd.DataFrame
    fresh: pd.DataFrame
    new: int
    updated: int
    rows: int

    def counts(self) -> Counter[str]:
        known = self.rows - self.new - self.updated
        return Counter(new_events=self.new, updated_events=self.updated, known_events=known)


def merge_events(stored: pd.DataFrame, incoming: pd.DataFrame) -> Merge:
    """An event is known, within its user and item, by the first of `_RULES` that fits.

    Identical rows pair off one to one, so they count as often as one file has them. A known
    event takes the file's details where the file gives any.
    """
    columns = list(TYPES)
    given = len(incoming)
    stored = stored[columns]
    incoming = one_row_per_event_id(incoming)
    if len(stored):
        stored = stored[_pairs(stored).isin(_pairs(incoming))]
    if not len(stored):
        return Merge(stored, incoming[columns], len(incoming), 0, given)
    twins = match(incoming[columns], stored)
    incoming = incoming[twins < 0].sort_values(DETAILS)
    unclaimed = stored.drop(stored.index[twins[twins >= 0]]).sort_values(DETAILS)
    updates = [stored[:0]]
    for rule in _RULES + (_FORMER_RULES if "former_at" in incoming else ()):
        if not (len(incoming) and len(unclaimed)):
            break
        ours, theirs = rule(incoming, unclaimed)
        known = _match_by(ours, theirs, incoming["list_id"], unclaimed["list_id"])
        if (known >= 0).any():
            rows, claimed = ours.index[known >= 0], theirs.index[known[known >= 0]]
            updates.append(_updated(unclaimed.loc[claimed], incoming.loc[rows]))
            incoming, unclaimed = incoming.drop(rows), unclaimed.drop(claimed)
    updated = pd.concat(updates)
    changes = pd.concat([incoming[columns], updated])
    stale = stored[_pairs(stored).isin(_pairs(changes))]
    fresh = pd.concat([stale.drop(updated.index), changes], ignore_index=True)
    return Merge(stale, fresh, len(incoming), len(updated), given)


def one_row_per_event_id(events: pd.DataFrame) -> pd.DataFrame:
    named = events["event_id"] != ""
    if not named.any():
        return events
    ordered = events[named].sort_values(DETAILS, na_position="first")
    return pd.concat([events[~named], ordered.drop_duplicates([*PAIR, "event_id"], keep="last")])


def match(some: pd.DataFrame, others: pd.DataFrame) -> Ints:
    """For each row of `some`, the position of a row of `others` that is its own equal, or -1."""
    if not (len(some) and len(others)):
        return np.full(len(some), -1)
    columns = list(some.columns)

    def numbered(events: pd.DataFrame) -> pd.DataFrame:
        repeat = events.groupby(columns, dropna=False, sort=False).cumcount()
        return events[columns].assign(repeat=repeat)

    theirs = numbered(others).assign(position=np.arange(len(others)))
    joined = numbered(some).merge(theirs, how="left", on=[*columns, "repeat"])
    return joined["position"].fillna(-1).to_numpy(np.int64)


def _match_by(
    ours: pd.DataFrame, theirs: pd.DataFrame, our_lists: pd.Series[str], their_lists: pd.Series[str]
) -> Ints:
    """As `match`, but two events that have nothing else to go by differ if their lists do."""
    if "at" not in ours or (our_lists == "").all():
        return match(ours, theirs)
    is_bare = ours["at"].isna() & (ours["event_id"] == "")
    if "order_id" in ours:
        is_bare &= ours["order_id"] == ""
    lists, others = our_lists[ours.index].where(is_bare, ""), their_lists[theirs.index]
    known = np.full(len(ours), -1)
    is_named, is_free = (lists != "").to_numpy(), np.ones(len(theirs), bool)
    # Those that name a list pair off with the same list, and then with none. The rest take any.
    for is_asking, our_keys, their_keys in (
        (is_named, lists, others),
        (is_named, "", others),
        (~is_named, "", ""),
    ):
        rows, free = np.flatnonzero(is_asking & (known < 0)), np.flatnonzero(is_free)
        found = match(
            ours.assign(list_id=our_keys).iloc[rows], theirs.assign(list_id=their_keys).iloc[free]
        )
        claimed = free[found[found >= 0]]
        known[rows[found >= 0]], is_free[claimed] = claimed, False
    return known


def _by_event_id(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return ours.loc[ours["event_id"] != "", [*PAIR, "event_id"]], theirs


def _by_order_and_time(
    ours: pd.DataFrame, theirs: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    columns = [*PAIR, "event_id", "order_id", "at", "kind"]
    return _as_ordered(ours)[columns], _as_ordered(theirs)


def _by_order(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two sources may date one order differently, or give only one of them an event id."""
    ours = _as_ordered(ours)
    lines = (ours["order_id"] != "") & (ours["kind"] == "") & (ours["event_id"] == "")
    return ours.loc[lines, [*PAIR, "order_id", "kind"]], _as_ordered(theirs)


def _by_time_where_the_graph_has_no_order(
    ours: pd.DataFrame, theirs: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    columns = [*PAIR, "event_id", "at", "kind"]
    return _as_ordered(ours)[columns], _as_ordered(theirs[theirs["order_id"] == ""])


def _by_time_where_the_file_has_no_order(
    ours: pd.DataFrame, theirs: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    columns = [*PAIR, "event_id", "at", "kind"]
    return _as_ordered(ours[ours["order_id"] == ""])[columns], _as_ordered(theirs)


_RULES: tuple[Rule, ...] = (
    _by_event_id,
    _by_order_and_time,
    _by_order,
    _by_time_where_the_graph_has_no_order,
    _by_time_where_the_file_has_no_order,
)


def _by_former_reading(
    times: str, ours: pd.DataFrame, theirs: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row that is no purchase may merely coincide with a purchase from another file. It corrects
    the stored event only where the graph has most rows of that time, and so had this file.
    """
    ours = _as_ordered(ours).sort_values("kind", kind="stable")
    former = ours[PAIR].assign(
        at=ours[times], kind=ours["former_kind"], event_id=ours["former_event_id"]
    )
    theirs = theirs[(theirs["order_id"] == "") & theirs["quantity"].isna()]
    is_stored = pd.Series(match(former, theirs) >= 0, ours.index)
    was_loaded = is_stored.groupby(ours[times], dropna=False).transform("mean") > 0.5
    keeps_its_kind = (ours["kind"] == "") | (ours["kind"] == ours["former_kind"])
    return former[was_loaded | keeps_its_kind], theirs


# For the events that 0.3.0 stored. It may or may not have been told the column of times.
_FORMER_RULES: tuple[Rule, ...] = tuple(
    partial(_by_former_reading, times) for times in ("former_at", "at")
)


def _as_ordered(events: pd.DataFrame) -> pd.DataFrame:
    """With no kind for a line of an order, which stays the same event whatever becomes of it."""
    kinds = events["kind"]
    lines = [kind for kind in kinds.unique() if is_order_line(kind)]
    return events.assign(kind=kinds.mask(kinds.isin(lines), ""))


def _updated(before: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Those of the stored events that their rows change, as they then are."""
    rows = rows.set_axis(before.index)
    after = rows[before.columns]
    for column, absent in (ABSENT | {"event_id": ""}).items():
        after[column] = rows[column].mask(rows[column].isin([absent]), before[column])
    if "former_rating" in rows:
        after["rating"] = after["rating"].mask(after["rating"] == rows["former_rating"])
    # A failed payment can be made good, but no older export undoes a cancellation or a refund.
    kinds = after["kind"].mask(before["kind"] == UNPAID, rows["kind"])
    after["kind"] = kinds.mask(before["kind"] == VOIDED, VOIDED)
    return after[(after.fillna(np.inf) != before.fillna(np.inf)).any(axis=1)]


def _pairs(events: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(events[PAIR])
