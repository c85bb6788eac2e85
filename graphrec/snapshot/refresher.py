"""A snapshot that a thread keeps up to date, so that requests never wait for the server."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from weakref import ref

from graphrec.connection import Connection
from graphrec.core.exchange import Exchange
from graphrec.core.workers import Workers
from graphrec.errors import GraphrecError, NoBuildError
from graphrec.results import Health
from graphrec.snapshot.handover import Handover
from graphrec.snapshot.manager import SnapshotManager
from graphrec.snapshot.recorded import Recorded
from graphrec.snapshot.sharing import Sharing
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.current import read_current
from graphrec.store.database import Database

POLL_SECONDS = 0.25
STOP_SECONDS = 5

log = logging.getLogger("graphrec")


class Refresher:
    """The last snapshot answers while a new build is read, and while the server is down.

    `prepare` reads what lists will need of the catalogue, each time that the items change. `derive`
    is told when there are users whose edges have yet to follow their events. The workers of
    one service share their memory through `exchange`.
    """

    def __init__(
        self,
        connection: Connection,
        settings: Mapping[str, Any],
        workers: Workers,
        prepare: Callable[[Snapshot], None],
        handover: Handover,
        derive: Callable[[Database], None],
        exchange: Exchange | None = None,
    ) -> None:
        self._exchange = exchange
        self._knows_until = 0.0
        self._derive = derive
        self._prepare = prepare
        self._handover = handover
        self._prepared: Callable[[], object] = lambda: None
        self._connection, self._settings, self._workers = connection, settings, workers
        self._snapshots: SnapshotManager | None = None
        self._snapshot: Snapshot | None = None
        self._trouble: str | None = None
        self._lock, self._stopped = threading.RLock(), threading.Event()
        self._swapping = threading.Lock()
        self._catch_up()
        self._prepare_once()
        connection.starts_server = False
        self._thread = threading.Thread(target=self._follow, name="graphrec refresher", daemon=True)
        self._thread.start()

    def reading[Result](self, read: Callable[[Snapshot], Result]) -> Result:
        if (snapshot := self._snapshot) is None:
            raise NoBuildError
        return read(snapshot)

    def take(self, recorded: Recorded) -> bool:
        """As the manager's. It does not wait while a new build is read."""
        with self._swapping:
            if self._trouble or self._snapshots is None or not self._snapshots.take(recorded):
                return False
            self._snapshot = self._snapshots.snapshot or self._snapshot
            return True

    def await_changes(self) -> None:
        """The writer waits for its own change to count, so that no reader has to."""
        with suppress(GraphrecError):  # the change stands, and the thread reports the trouble
            self._catch_up()

    def knows(self, moment: float) -> bool:
        """Whether it has all that was committed by this monotonic time, or can learn no more."""
        return moment <= self._knows_until or self._trouble is not None

    def catch_up_to(self, moment: float) -> None:
        """Those who wait at the same time share one reading."""
        with self._lock, suppress(GraphrecError):  # the thread reports the trouble
            if not self.knows(moment):
                self._catch_up(is_thorough=True)

    def health(self) -> Health:
        if (snapshot := self._snapshot) is None:
            return Health("no build", self._trouble is None)
        build, is_up = snapshot.build, self._trouble is None
        status = "ok" if is_up and not build.has_problem else "degraded"
        return Health(status, is_up, build.number, build.revision, build_failed=build.has_problem)

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(STOP_SECONDS)  # it may be waiting for a server that has gone silent
        self._connection.starts_server = True

    def _catch_up(self, is_thorough: bool = False) -> None:
        with self._lock:
            try:
                if (database := self._connection.existing()) is None:
                    raise NoBuildError
                self._catch_up_with(database, is_thorough)
            except NoBuildError:
                self._snapshot = None
            if self._trouble:
                log.warning("Neo4j answers again.")
            self._trouble = None

    def _catch_up_with(self, database: Database, is_thorough: bool) -> None:
        began = time.monotonic()
        snapshots, serving, build = self._snapshots, self._snapshot, read_current(database)
        is_new = serving is None or serving.build.identity != build.identity
        if snapshots is None or snapshots.database is not database or is_new:
            sharing = Sharing(self._exchange) if self._exchange else None
            snapshots = SnapshotManager(
                database, self._settings, self._workers, True, self._handover, sharing
            )
            for _ in range(2):  # the second time for the events that came during the first
                snapshots.reading_latest(lambda _: None)
        if is_thorough:
            snapshots.doubt_latest()
        with self._swapping:
            if snapshots is not self._snapshots or not snapshots.is_settled_at(build):
                snapshots.reading_latest(lambda _: None)
            self._snapshots, self._snapshot = snapshots, snapshots.snapshot
        has_moved = serving is None or serving.build.revision != build.revision
        if is_thorough or has_moved or snapshots.is_settled_at(build):
            self._knows_until = began
        if build.pending is not None:
            self._derive(database)

    def _prepare_once(self) -> None:
        if (snapshot := self._snapshot) and self._prepared() is not snapshot.stock:
            self._prepare(snapshot)
            self._prepared = ref(snapshot.stock)

    def _follow(self) -> None:
        while not self._stopped.wait(POLL_SECONDS):
            try:
                with self._lock:  # a writer may be ending the trouble, and reading the model
                    if self._trouble:
                        self._connection.revive()
                self._catch_up()
                self._prepare_once()
            except Exception as error:  # whatever it is, the thread must outlive it
                if str(error) != self._trouble:
                    log.warning("%s", error, exc_info=not isinstance(error, GraphrecError))
                self._trouble = str(error) or repr(error)
