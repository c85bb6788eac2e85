"""Placements' lists get their ids, and are counted in memory and stored in batches."""

import atexit
import logging
import threading
from collections import Counter, deque
from contextlib import suppress
from secrets import randbits

from graphrec.connection import Connection
from graphrec.core.list_ids import GROUPS, SHOPPER_BYTES, make_list_id
from graphrec.core.times import now
from graphrec.errors import DatabaseError, GraphrecError
from graphrec.lists.placements import Placement, hashed
from graphrec.store.list_counts import ListCount, add_list_counts

STORE_SECONDS = 2

log = logging.getLogger("graphrec")


class ListCounter:
    """Threads may share one. Processes add to the same counts."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._counting, self._storing = threading.Lock(), threading.Lock()
        self._placements: dict[str, Placement] = {}
        # By the variant's key and the group of shoppers.
        self._lists = Counter[tuple[int, int]]()
        self._first = self._last = 0
        self._timer: threading.Timer | None = None
        # A batch keeps its number until it is known to be stored, so that it never counts twice.
        self._batches = deque[tuple[int, list[ListCount]]]()

    def count(self, placement: Placement, who: str | None) -> str:
        """One list for this user or session. Returns its id."""
        variant = placement.key_for(who)
        if who is None:
            shopper = randbits(8 * SHOPPER_BYTES)
        else:
            shopper = hashed(SHOPPER_BYTES, "shopper", placement.name, who)
        with self._counting:
            self._last = now()
            if not self._lists:
                self._first = self._last
            self._placements[placement.name] = placement
            self._lists[variant, shopper % GROUPS] += 1
            self._store_soon()
        return make_list_id(variant, shopper)

    def store(self) -> None:
        """All that is counted so far. After a failure, it is kept for the next call."""
        with self._storing:
            self._store_batches()
            with self._counting:
                if self._lists:
                    self._batches.append((randbits(63), self._take_counts()))
            self._store_batches()

    def close(self) -> None:
        with self._counting:
            timer, self._timer = self._timer, None
        if timer:
            timer.cancel()
        atexit.unregister(self.close)
        try:
            self.store()
        except GraphrecError as error:
            log.warning("The latest lists of placements are missing from the report. %s", error)

    def _store_soon(self) -> None:
        if self._timer is None:
            atexit.register(self.close)
            self._timer = threading.Timer(STORE_SECONDS, self._store_on_time)
            self._timer.daemon = True
            self._timer.start()

    def _store_on_time(self) -> None:
        try:
            with suppress(GraphrecError):  # the next turn tries again
                self.store()
        finally:
            with self._counting:
                if self._timer is threading.current_thread():
                    self._timer = None
                    atexit.unregister(self.close)
                    if self._lists or self._batches:
                        self._store_soon()

    def _store_batches(self) -> None:
        home = self._connection.home
        while self._batches:
            if home and home.running() is None:  # a server that someone stopped stays so
                raise DatabaseError(f"Neo4j is not running in {home.path}.")
            add_list_counts(self._connection.loaded(), *self._batches[0])
            self._batches.popleft()

    def _take_counts(self) -> list[ListCount]:
        """Also of the variants that have had no list, which a comparison needs."""
        counts = [
            count._replace(
                lists=[self._lists[count.key, group] for group in range(GROUPS)],
                first=self._first,
                last=self._last,
            )
            for placement in self._placements.values()
            for count in _empty_counts(placement)
        ]
        self._placements, self._lists = {}, Counter()
        return counts


def _empty_counts(placement: Placement) -> list[ListCount]:
    return [
        ListCount(placement.key_of(name), placement.name, placement.split, place, name, share)
        for place, (name, share) in enumerate(placement.shares.items())
    ]
