"""Keeps a snapshot of the current build up to date."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from graphrec.core.workers import Workers
from graphrec.errors import UnknownIdError
from graphrec.settings import request_settings
from graphrec.snapshot.handover import Handover
from graphrec.snapshot.recorded import Recorded
from graphrec.snapshot.sharing import Contents, Sharing
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.current import Build, read_current
from graphrec.store.database import Database

# A snapshot in memory asks the server for changes no more often than this.
REFRESH_SECONDS = 1.0
# A commit becomes visible piece by piece, so another process's latest one is read again later.
SETTLING_SECONDS = 2.0


class SnapshotManager:
    """`settings` are the user's. Those of the search override the build's."""

    def __init__(
        self,
        database: Database,
        settings: Mapping[str, Any],
        workers: Workers,
        warm: bool,
        handover: Handover,
        sharing: Sharing | None = None,
    ) -> None:
        self._sharing = sharing
        self._handover = handover
        self.database, self.warm, self._settings, self._workers = database, warm, settings, workers
        self._snapshot: Snapshot | None = None
        self._settled, self._doubts = 0, False
        # The revisions of users whose latest change came from memory, and need not be read back.
        self._known: dict[int, int] = {}
        # All commits after the settled one, up to this revision, were of such users.
        self._own_until = 0
        self._seen_at = self._asked_at = self._written_at = 0.0
        self._lock = threading.Lock()

    def expect_changes(self) -> None:
        self._written_at = time.monotonic()

    @property
    def snapshot(self) -> Snapshot | None:
        return self._snapshot

    def is_settled_at(self, build: Build) -> bool:
        """Its own commits are in memory already, so they are merged in only now and then."""
        if self._snapshot is None or (self._sharing and self._sharing.has_news):
            return False
        is_recent = time.monotonic() < self._seen_at + REFRESH_SECONDS
        are_own = self._settled < build.revision <= self._own_until and is_recent
        return are_own or self._settled == build.revision

    def doubt_latest(self) -> None:
        """If the latest commit may have been read in part, the next reading takes it again."""
        self._doubts = True

    def take(self, recorded: Recorded) -> bool:
        """Apply this process's own commit from memory. False if the server must be asked."""
        build = recorded.build
        with self._lock:
            snapshot = self._snapshot
            if snapshot is None or not (snapshot.is_in_memory and snapshot.build.is_live):
                return False
            if snapshot.build.revision > build.revision:
                return snapshot.build.identity == build.identity
            self._snapshot = snapshot.with_events(recorded)
            if snapshot.build.has_items_of(build):
                self._note_known(recorded)
            return True

    def _note_known(self, recorded: Recorded) -> None:
        revision = recorded.build.revision
        known = [
            key
            for key, user in zip(recorded.user_keys.tolist(), recorded.users, strict=True)
            if user.previous <= self._settled or user.previous == self._known.get(key)
        ]
        self._known |= dict.fromkeys(known, revision)
        is_next = revision == max(self._settled, self._own_until) + 1
        if is_next and len(known) == len(recorded.users):
            self._own_until = revision

    def reading[Result](self, read: Callable[[Snapshot], Result]) -> Result:
        """Run `read` on one build. A transaction is no snapshot, so a switch means a rerun."""
        snapshot = self._snapshot
        is_fresh = self._asked_at > max(self._written_at, time.monotonic() - REFRESH_SECONDS)
        if is_fresh and snapshot and snapshot.is_in_memory:
            try:
                return read(snapshot)
            except UnknownIdError:
                pass  # another process may just have added it
        return self.reading_latest(read)

    def reading_latest[Result](self, read: Callable[[Snapshot], Result]) -> Result:
        while True:
            asked_at, build = time.monotonic(), read_current(self.database)
            try:
                result = read(self._snapshot_of(build))
            except Exception:  # a build that is half removed can fail a read in any way
                if read_current(self.database).identity == build.identity:
                    raise
            else:
                if read_current(self.database).identity == build.identity:
                    self._asked_at = max(self._asked_at, asked_at)
                    return result

    def _snapshot_of(self, build: Build) -> Snapshot:
        with self._lock:
            if self._snapshot and self._snapshot.build.identity == build.identity:
                return self._renew(self._snapshot, build)
            self._own_until = 0
            self._snapshot = None  # the old model's memory goes before the new one's comes
            with self._sharing.opening() if self._sharing else nullcontext():
                return self._open(build)

    def _open(self, build: Build) -> Snapshot:
        shared, build = self._news(build)
        is_whole = self._is_whole(build, shared)
        settings = request_settings(build.settings, self._settings)
        snapshot = Snapshot.open(self.database, build, settings)
        if self.warm:
            snapshot = snapshot.in_memory(self._workers, self._handover.take(build), shared)
        self._seen_at = time.monotonic()
        return self._keep(snapshot, is_whole)

    def _renew(self, snapshot: Snapshot, build: Build) -> Snapshot:
        shared, build = self._news(build)
        is_whole, since = self._is_whole(build, shared), self._settled
        is_later = snapshot.build.revision < build.revision
        if not is_later:
            has_settled = time.monotonic() > self._seen_at + SETTLING_SECONDS
            if not shared and not (since < build.revision and (has_settled or self._doubts)):
                return snapshot
            is_whole = is_whole or has_settled or since == build.revision
        snapshot = snapshot.at(build, since, self._known, shared)
        if is_later:
            self._seen_at = time.monotonic()
        return self._keep(snapshot, is_whole)

    def _keep(self, snapshot: Snapshot, is_whole: bool) -> Snapshot:
        self._snapshot, revision = snapshot, snapshot.build.revision
        self._settled, self._doubts = revision if is_whole else revision - 1, False
        self._known = {key: own for key, own in self._known.items() if own > self._settled}
        if self._sharing and (shared := self._sharing.offer(snapshot.contents(self._settled))):
            self._snapshot = snapshot.holding(shared)
        return self._snapshot

    def _news(self, build: Build) -> tuple[Contents | None, Build]:
        return self._sharing.news(self.database, build) if self._sharing else (None, build)

    def _is_whole(self, build: Build, shared: Contents | None) -> bool:
        """Whether the latest commit is known to be visible in full."""
        return build.revision in (self.database.last_change, shared and shared.settled)
