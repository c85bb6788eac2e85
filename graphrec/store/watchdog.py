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


class Watchdog:
    """Watches the transaction that is begun with its `metadata`, for the length of a `with`."""

    def __init__(self, session: Callable[[], AbstractContextManager[neo4j.Session]]) -> None:
        self._session = session
        self._writer = uuid4().hex
        self._lock_wait = LOCK_WAIT_SECONDS.get()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="graphrec watchdog", daemon=True)
        self.metadata = {"graphrec": self._writer}
        self.gave_up = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join(RENEW_SECONDS)

    def _watch(self) -> None:
        while not self._done.wait(RENEW_SECONDS):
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
