"""What has sold lately. It follows each event, and waits for no build."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graphrec.core.event_kinds import kind_weights
from graphrec.core.sparse import NO_KEYS, Floats, Ints, index_of, run_starts
from graphrec.core.waiting import before_waiting
from graphrec.snapshot.recorded import Recorded
from graphrec.store.current import Build, ChangeSet
from graphrec.store.database import Database
from graphrec.store.rated import sum_up_keyed
from graphrec.store.sales import RecentEvents, read_recent_events

# A window ends when the last so many customers began to come, so that a stray date cannot move it.
LATEST_CUSTOMERS = 5


class Sales(NamedTuple):
    """The latest event of each customer, item and weight. A customer's entries for an item stand
    together, lightest first.

    An undated event that came after the build is at infinity.
    """

    holders: Ints
    items: Ints
    at: Floats
    weights: Floats


class RecentSales:
    """`clock` is the end of the shop's usual dates at the build, or NaN. `kinds` are its kinds of
    event. All snapshots of a build in memory share one of these.
    """

    def __init__(
        self, database: Database, clock: float, kinds: list[str], weights: Mapping[str, float]
    ) -> None:
        self._database, self._kinds, self._weights = database, kinds, weights
        self._clock = clock if np.isfinite(clock) else -np.inf
        self._since, self._sales = np.inf, Sales(NO_KEYS, NO_KEYS, np.empty(0), np.empty(0))
        self._lock = threading.Lock()

    def covering(self, build: Build, window: float) -> Sales:
        """Any window of this length. The same object comes back until there is a new event."""
        if self._clock - window < self._since:
            before_waiting()
            with self._lock:
                since = min(self._clock - window, self._since)
                self._sales = self._summed_up(read_recent_events(self._database, build, since)[0])
                self._since = since
        return self._sales

    def totals(self, sales: Sales, window: float) -> tuple[Ints, Floats]:
        """The keys of the items that sold in the window, and the weight of their customers."""
        counted = np.flatnonzero(sales.at > self._end_of(sales) - window)
        counted = counted[run_starts(sales.holders[counted], sales.items[counted])[1:] - 1]
        keys, numbers = np.unique(sales.items[counted], return_inverse=True)
        return keys, np.bincount(numbers, sales.weights[counted]).astype(float)

    def catch_up(self, build: Build, changes: ChangeSet, revision: int) -> None:
        with self._lock:
            if self._since == np.inf:
                return
            changed = changes.users, revision
            events, claimed = read_recent_events(self._database, build, self._since, changed)
            stale = np.concatenate([changes.users, changes.forgotten, events.holders, claimed])
            self._replace(stale, events)

    def take(self, recorded: Recorded, liked_from: float) -> None:
        """The same from memory, as the query `read_recent_events` finds them."""
        with self._lock:
            if self._since == np.inf:
                return
            events = recorded.events
            users, items, at = events["user"], events["item"], events["at"]
            counts = np.where(np.isnan(at), np.isfinite(self._since), at > self._since)
            if (events["rating"] < liked_from).any():
                pairs = sum_up_keyed(events)
                for pair in np.flatnonzero(pairs.ratings < liked_from):
                    counts &= (users != pairs.users[pair]) | (items != pairs.items[pair])
            recent = RecentEvents._make(own[counts] for own in (users, items, at, events["kind"]))
            self._replace(recorded.user_keys, recent)

    def _replace(self, holders: Ints, events: RecentEvents) -> None:
        is_kept, fresh = (
            index_of(np.sort(holders), self._sales.holders) < 0,
            self._summed_up(events),
        )
        if len(fresh.items) or not is_kept.all():
            both = zip(self._sales, fresh, strict=True)
            self._sales = Sales._make(np.append(old[is_kept], new) for old, new in both)

    def _end_of(self, sales: Sales) -> float:
        times, end = np.where(np.isfinite(sales.at), sales.at, -np.inf), -np.inf
        for _ in range(LATEST_CUSTOMERS if len(times) else 0):
            latest = times.argmax()
            end = float(times[latest])
            times[sales.holders == sales.holders[latest]] = -np.inf
        return max(end, self._clock)

    def _summed_up(self, events: RecentEvents) -> Sales:
        """What was returned, or called off, has not sold."""
        named = kind_weights({*self._kinds, *events.kinds}, self._weights)
        weights = np.array([named.get(kind, 1.0) for kind in events.kinds], float)
        at = np.nan_to_num(events.at, nan=np.inf, posinf=np.inf)
        order = np.lexsort((at, weights, events.items, events.holders))
        bounds = run_starts(events.holders[order], events.items[order])
        undone_at = np.maximum.reduceat(np.where(weights < 0, at, -np.inf)[order], bounds[:-1])
        order = order[(weights[order] > 0) & (at[order] > undone_at.repeat(np.diff(bounds)))]
        last = order[run_starts(events.holders[order], events.items[order], weights[order])[1:] - 1]
        return Sales(events.holders[last], events.items[last], at[last], weights[last])
