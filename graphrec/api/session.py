"""What all calls share: the connection, the settings and the snapshot of the build."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, Self

from graphrec.connection import Connection
from graphrec.core.progress import SILENT, Progress
from graphrec.core.workers import Workers
from graphrec.errors import GraphrecError, InputError, NoBuildError
from graphrec.lists.counter import ListCounter
from graphrec.lists.placements import read_placements
from graphrec.results import Health, Status
from graphrec.settings import make_settings
from graphrec.snapshot.handover import Handover
from graphrec.store.current import Build, find_build
from graphrec.store.database import Database
from graphrec.store.pending import read_lease
from graphrec.store.schema import FORMAT
from graphrec.updates.deriver import LEASE_MILLISECONDS, Deriver
from graphrec.updates.write_queue import WriteQueue
from graphrec.updates.writer import Writer

if TYPE_CHECKING:
    from graphrec.core.exchange import Exchange
    from graphrec.model.model import ModelReader
    from graphrec.snapshot.manager import SnapshotManager
    from graphrec.snapshot.recorded import Recorded
    from graphrec.snapshot.refresher import Refresher
    from graphrec.snapshot.snapshot import Snapshot

# How long opening and closing go on with edges that have yet to follow their events.
FINISH_SECONDS = 10


class Session:
    def __init__(self, connection: Connection, settings: Mapping[str, Any], progress: Progress):
        self._connection = connection
        self._settings = dict(settings)
        self._placements = read_placements(self._settings.pop("placements", {}))
        self._list_counter = ListCounter(connection)
        checked = make_settings(self._settings)
        self._workers = Workers(checked.threads, progress, checked.scheduler)
        self._snapshots: SnapshotManager | None = None
        self._refresher: Refresher | None = None
        self._warm = False
        self._handover = Handover()
        self._exchange: Exchange | None = None
        self._updates = Writer(self._settings, self._workers)
        self._writes = WriteQueue()
        self._deriver = Deriver(self._updates, self._model_of, self._writes.is_crowded)
        connection.on_open = self._make_ready

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the connection. A home's server keeps running, and a driver of yours stays open."""
        self._list_counter.close()
        with suppress(GraphrecError):  # the next process goes on from there
            self._finish_own(FINISH_SECONDS)
        self._deriver.stop()
        self._stop_following()
        self._connection.close()
        self._snapshots = None

    def flush(self) -> None:
        """Wait until credit and edges have followed all events so far, whoever took them."""
        if database := self._connection.existing():
            with self._changing():
                self._deriver.finish(database)

    def status(self) -> Status:
        """What the graph holds, which build serves, and where the server is."""
        from graphrec.store.current import read_counts

        database = self._connection.existing()
        counts = read_counts(database) if database else {}
        return Status(**counts, uri=self._connection.uri, browser=self._connection.browser)

    def warm(self, follow: bool = False) -> None:
        """Hold the whole graph in memory from now on. Others' changes arrive within a second.

        Args:
            follow: Have a thread fetch those changes, so that lists keep coming while the server is
                down.
        """
        self._stop_following()
        self._warm, self._snapshots = True, None
        if follow:
            from graphrec.lists.placing import prepare
            from graphrec.snapshot.refresher import Refresher

            self._connection.loaded()
            self._refresher = Refresher(
                self._connection,
                self._settings,
                self._workers,
                partial(prepare, self._placements),
                self._handover,
                self._deriver.wake,
                self._exchange,
            )
        else:
            self._read(lambda snapshot: snapshot)

    def health(self) -> Health:
        """After `warm(follow=True)`: whether lists and writes work. It asks the server nothing."""
        if self._refresher is None:
            raise InputError("Call warm(follow=True) first.")
        health = self._refresher.health()
        if self._writes.is_stalled():
            status = "degraded" if health.status == "ok" else health.status
            return replace(health, status=status, writes_stalled=True)
        return health

    def submit[Result](self, write: Callable[[], Result]) -> Future[Result]:
        """Queue a write for this object's writer thread, and return at once.

        If the future is cancelled before its turn, nothing is written.

        Args:
            write: A call such as `partial(shop.forget, "ann")`. For a single like or dislike, use
                `submit_feedback`.
        """
        return self._writes.submit(write)

    @contextmanager
    def _rolled_back(self) -> Iterator[Self]:
        """A twin whose writes are all undone at the end."""
        with self._connection.loaded().rolled_back() as database:
            settings = {**self._settings, "threads": 1}  # threads must not share a transaction
            yield type(self)(Connection.to(database), settings, SILENT)

    def _read[Result](self, read: Callable[[Snapshot], Result]) -> Result:
        if self._refresher:
            return self._refresher.reading(read)
        if (database := self._connection.existing()) is None:
            raise NoBuildError(
                f"There is no build yet, and no data. {self._connection.way_to_data}"
            )
        if (snapshots := self._snapshots) is None or snapshots.database is not database:
            from graphrec.snapshot.manager import SnapshotManager

            snapshots = self._snapshots = SnapshotManager(
                database, self._settings, self._workers, self._warm, self._handover
            )
        return snapshots.reading(read)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """The next request sees what this object has written, even if answered from memory."""
        try:
            yield
        except BaseException:
            self._expect_changes()
            raise
        self._await_changes()

    def _expect_changes(self) -> None:
        if self._snapshots:
            self._snapshots.expect_changes()

    def _await_changes(self) -> None:
        self._expect_changes()
        if self._refresher:
            self._refresher.await_changes()

    def _take(self, recorded: Recorded) -> bool:
        """Whether the snapshot in memory has these events now."""
        snapshots = self._refresher or self._snapshots
        return snapshots is not None and snapshots.take(recorded)

    def _model_of(self, build: Build) -> ModelReader | None:
        """From memory, if that has the same items."""
        snapshots = self._refresher or self._snapshots
        if snapshots is None or not self._warm:
            return None
        snapshot = snapshots.reading(lambda snapshot: snapshot)
        return snapshot.ranker.model if snapshot.build.has_items_of(build) else None

    def _finish_own(self, seconds: float = inf) -> None:
        if database := self._deriver.database:
            self._deriver.finish(database, seconds)
            self._expect_changes()

    def _make_ready(self, database: Database) -> None:
        """Upgrade an old build, and take up what a process that died has left pending."""
        if (build := find_build(database)) and build.format < FORMAT:
            from graphrec.build import derive_again

            derive_again(database, build, self._workers)
        elif build and (build.pending or 0) > LEASE_MILLISECONDS and not self._warm:
            with suppress(GraphrecError):  # this user may be one who can only read
                if read_lease(database).silent > LEASE_MILLISECONDS:
                    self._deriver.finish(database, FINISH_SECONDS)

    def _stop_following(self) -> None:
        if self._refresher:
            self._refresher.stop()
        self._refresher = None
