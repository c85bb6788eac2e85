"""Bounds on a write transaction's wait for locks, whoever holds them.

Neo4j's own time-out would also end a transaction that is long because the shop is big. So a
transaction that runs for more than a moment gets a thread, which renews a lease on the server to
show that its process lives. While the transaction is blocked, the thread terminates the writers
whose leases have lapsed, and in the end the transaction itself.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Self
from uuid import uuid4

import neo4j

from graphrec.errors import BusyError
from graphrec.store.queries import query

RENEW_SECONDS = 1.0
LEASE_SECONDS = 10.0
# A command can outwait another's longest transaction. The service sets a shorter wait.
LOCK_WAIT_SECONDS = ContextVar("lock_wait_seconds", default=600.0)

log = logging.getLogger("graphrec")


def lock_not_granted() -> BusyError:
    return BusyError(
        f"Another writer has held the graph's lock for {LOCK_WAIT_SECONDS.get():g} seconds. "
        "Try again."
    )


class _Starter:
    """Makes the calls that are still wanted after a moment. Most transactions end sooner, and a
    thread for each would cost them a tenth of their time.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: set[Callable[[], None]] = set()
        self._timer: threading.Timer | None = None

    def add(self, call: Callable[[], None]) -> None:
        with self._lock:
            self._calls.add(call)
            # Threads do not survive a fork, and Ctrl-C may have kept this one from starting.
            if self._timer is None or not self._timer.is_alive():
                self._timer = threading.Timer(RENEW_SECONDS / 2, self._make_calls)
                self._timer.daemon = True
                self._timer.start()

    def discard(self, call: Callable[[], None]) -> None:
        with self._lock:
            self._calls.discard(call)

    def _make_calls(self) -> None:
        with self._lock:
            self._timer = None
            while self._calls:
                self._calls.pop()()


_starter = _Starter()


class Watchdog:
    """Watches the transaction that is begun with its `metadata`, for the length of a `with`."""

    def __init__(self, session: Callable[[], AbstractContextManager[neo4j.Session]]) -> None:
        self._session = session
        self._writer = uuid4().hex
        self._lock_wait = LOCK_WAIT_SECONDS.get()
        self._done = threading.Event()
        self._thread: threading.Thread | None = None
        self.metadata = {"graphrec": self._writer}
        self.gave_up = False

    def __enter__(self) -> Self:
        _starter.add(self._start)
        return self

    def __exit__(self, *_: object) -> None:
        _starter.discard(self._start)
        self._done.set()
        if self._thread:
            self._thread.join(RENEW_SECONDS)

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._watch, name="graphrec watchdog", daemon=True)
        self._thread.start()

    def _watch(self) -> None:
        while not self._done.wait(RENEW_SECONDS / 2):
            try:
                with self._session() as session:
                    lease = session.begin_transaction(self.metadata)
                    self._check(lease)
                    while not self._done.wait(RENEW_SECONDS):
                        self._check(lease)
            except Exception as error:  # the transaction meets any such fault too, and reports it
                log.debug("A lease was lost: %s", error)

    def _check(self, lease: neo4j.Transaction) -> None:
        lease.run(query("renew_lease"), writer=self._writer).consume()
        writers = list(lease.run(query("show_writers")))
        own = next(writer for writer in writers if writer["writer"] == self._writer)
        if own["blocked"] < RENEW_SECONDS:
            return
        ended = [
            transaction
            for writer in writers
            if writer["database"] == own["database"] and writer["silent"] > LEASE_SECONDS
            for transaction in writer["transactions"]
        ]
        if not ended and own["blocked"] >= self._lock_wait:
            self.gave_up = True
            ended = own["transactions"]
        if ended:
            lease.run(query("terminate_transactions"), transactions=ended).consume()
