"""Credit and edges follow the events that were committed without them.

They are computed outside the graph's lock, and written in short transactions. A user stays pending
in the graph until that is done, so after a crash any process can go on.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.errors import GraphrecError
from graphrec.model.facts import Credit
from graphrec.store import nodes, pending
from graphrec.store.batches import slices
from graphrec.store.current import Build
from graphrec.store.database import Database, Transaction
from graphrec.store.feedback import Uncredited, give_credit
from graphrec.updates.writer import Writer

if TYPE_CHECKING:
    from graphrec.model.delta import Delta
    from graphrec.model.model import ModelReader
    from graphrec.updates.update import Update

# Users that are computed together, and that are written together while events wait for the lock.
COMPUTED, WRITTEN = 512, 32
# A shopper's next events are likely to come soon, and then cost nothing more.
WAIT_SECONDS = 0.5
# So long after its last word, a process is taken to have stopped deriving.
LEASE_MILLISECONDS = 5000
# While events crowd in, it rests so long between its steps, and renews its lease so often. A step
# holds them all up, and could not keep pace with them.
REST_SECONDS, RENEW_SECONDS = 30.0, 2.0
STOP_SECONDS = 5

log = logging.getLogger("graphrec")


class _OutdatedError(Exception):
    """Something was removed, or another build has taken over, since the computation began."""


class Deriver:
    """`model_of` gives a build from memory, if it is there. `is_crowded` tells whether events are
    waiting to be committed. Its thread ends when no user is pending, and it has a `database` until
    then. Of several processes, the one with the lease does the work.
    """

    def __init__(
        self,
        updates: Writer,
        model_of: Callable[[Build], ModelReader | None],
        is_crowded: Callable[[], bool],
    ) -> None:
        self._updates = updates
        self._model_of = model_of
        self._is_crowded = is_crowded
        self._id = uuid4().hex
        self._thread: threading.Thread | None = None
        self.database: Database | None = None
        self._is_due = False
        self._starting, self._working = threading.Lock(), threading.Lock()
        self._is_hurried = threading.Event()
        self._size = COMPUTED

    def wake(self, database: Database) -> None:
        with self._starting:
            self.database, self._is_due = database, True
            if self._thread is None:
                self._thread = threading.Thread(
                    target=self._run, name="graphrec deriver", daemon=True
                )
                self._thread.start()

    def finish(self, database: Database, seconds: float = inf) -> None:
        """Derive for all who are pending now, whichever process was at it. No batch is begun after
        so many seconds.
        """
        deadline, until = time.monotonic() + seconds, pending.read_lease(database).now
        self._is_hurried.set()
        try:
            with self._working:
                while time.monotonic() < deadline and self._derive_batch(database, until):
                    pass
        finally:
            self._is_hurried.clear()

    def stop(self) -> None:
        """Whoever is still pending is left to the next process."""
        with self._starting:
            self._thread = self.database = None
        if self._working.acquire(timeout=STOP_SECONDS):  # the server may have gone silent
            self._working.release()

    def _run(self) -> None:
        while True:
            time.sleep(WAIT_SECONDS)
            with self._starting:
                if self._thread is not threading.current_thread():
                    return
                if not self._is_due or (database := self.database) is None:
                    self._thread = self.database = None
                    return
                self._is_due = False
            try:
                self._derive_all(database)
            except Exception as error:  # the users stay pending
                is_fault = not isinstance(error, GraphrecError)
                log.warning("Edges cannot follow the events yet: %s", error, exc_info=is_fault)

    def _derive_all(self, database: Database) -> None:
        while True:
            with self._working:
                if self._thread is not threading.current_thread():
                    return
                lease, size = pending.read_lease(database), self._size
                if lease.deriver != self._id and lease.silent < LEASE_MILLISECONDS:
                    # That process may stop before it has got to them.
                    self._is_due |= bool(pending.read_pending(database, lease.now, 1)[0])
                    return
                if self._derive_batch(database, lease.now) < size:
                    return

    def _derive_batch(self, database: Database, until: int) -> int:
        """Returns how many users it took up."""
        self._rest(database)
        standing = self._hold_lease(database)
        revisions, feedback = pending.read_pending(database, until, self._size)
        # A later commit may not be whole yet, so its users stay pending.
        revisions = {user: own * (own <= standing.revision) for user, own in revisions.items()}
        try:
            if revisions:
                self._derive(database, standing, revisions, feedback)
            self._size = COMPUTED
        except _OutdatedError:
            self._size, self._is_due = WRITTEN, True
        return len(revisions)

    def _derive(
        self,
        database: Database,
        standing: pending.Standing,
        revisions: dict[int, int],
        feedback: Sequence[Uncredited],
    ) -> None:
        def commit(write: Callable[[Transaction, int, Update | None], None]) -> None:
            def unless_outdated(transaction: Transaction, revision: int) -> None:
                found = pending.hold_lease(transaction, self._id)
                if (found.removals, found.build) != (standing.removals, standing.build):
                    raise _OutdatedError
                write(transaction, revision, self._updates.begin(transaction, revision))

            self._rest(database)
            database.change(unless_outdated)

        user_keys, deltas = np.array(sorted(revisions)), []
        if derivation := self._updates.derivation(database, standing.revision):
            users = derivation.prepare(user_keys, feedback)
            self._updates.keep(derivation)
            for part in slices(len(feedback), WRITTEN):
                model = self._model_of(derivation.stored.build)
                commit(partial(_give, derivation.credits(users, feedback[part], model), user_keys))
            deltas = derivation.edges(users)
        elif feedback:
            commit(partial(_give, dict.fromkeys(feedback, Credit.none()), user_keys))
        for part in slices(len(user_keys), WRITTEN):
            some = {user: revisions[user] for user in user_keys[part].tolist()}
            commit(partial(_write_edges, some, deltas))

    def _rest(self, database: Database) -> None:
        began = renewed = time.monotonic()
        while self._is_crowded() and time.monotonic() < began + REST_SECONDS:
            if self._is_hurried.wait(WAIT_SECONDS / 5):
                return
            if time.monotonic() > renewed + RENEW_SECONDS:
                self._hold_lease(database)
                renewed = time.monotonic()

    def _hold_lease(self, database: Database) -> pending.Standing:
        return database.transact(partial(pending.hold_lease, deriver=self._id), alone=True)


def _give(
    credits: dict[Uncredited, Credit],
    due: Ints,
    transaction: Transaction,
    revision: int,
    update: Update | None,
) -> None:
    if update:
        update.give(credits, due)
    else:
        give_credit(transaction, credits)


def _write_edges(
    revisions: dict[int, int],
    deltas: Sequence[Delta],
    transaction: Transaction,
    revision: int,
    update: Update | None,
) -> None:
    user_keys = pending.end_pending(transaction, revisions)
    if update and len(user_keys):
        nodes.mark("user", transaction, user_keys, revision)
        for delta in deltas:
            update.apply(delta.of_users(user_keys))
