"""Keeps a view of the current build up to date."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from graphrec.core.workers import Workers
from graphrec.errors import UnknownIdError
from graphrec.settings import request_settings
from graphrec.snapshot.snapshot import MemoryView, View
from graphrec.store.current import Build, read_current
from graphrec.store.database import Database

# A view in memory asks the server for news no more often than this.
REFRESH_SECONDS = 1.0
# A commit becomes visible piece by piece, so another process's latest one is read again later.
SETTLING_SECONDS = 2.0


class SnapshotManager:
    """`settings` are the user's. Those of the search override the build's."""

    def __init__(
        self, database: Database, settings: Mapping[str, Any], workers: Workers, warm: bool
    ) -> None:
        self.database, self.warm, self._settings, self._workers = database, warm, settings, workers
        self._view: View | None = None
        self._settled = 0
        self._seen_at = self._asked_at = self._written_at = 0.0
        self._lock = threading.Lock()

    def expect_changes(self) -> None:
        self._written_at = time.monotonic()

    def reading[Result](self, read: Callable[[View], Result]) -> Result:
        """Run `read` on one build. A transaction is no snapshot, so a switch means a rerun."""
        fresh = self._written_at < self._asked_at > time.monotonic() - REFRESH_SECONDS
        if fresh and isinstance(view := self._view, MemoryView):
            try:
                return read(view)
            except UnknownIdError:
                pass  # another process may just have added it
        return self.reading_latest(read)

    def reading_latest[Result](self, read: Callable[[View], Result]) -> Result:
        while True:
            asked_at, build = time.monotonic(), read_current(self.database)
            try:
                result = read(self._view_of(build))
            except Exception:  # a build that is half removed can fail a read in any way
                if read_current(self.database).identity == build.identity:
                    raise
            else:
                if read_current(self.database).identity == build.identity:
                    self._asked_at = max(self._asked_at, asked_at)
                    return result

    def _view_of(self, build: Build) -> View:
        with self._lock:
            view, since = self._view, self._settled
            is_whole = self.database.last_change == build.revision
            if view is None or view.stored.build.identity != build.identity:
                self._view = view = None  # the old model's memory goes before the new one's comes
                view = View(self.database, build, request_settings(build.settings, self._settings))
            elif view.stored.build.revision < build.revision:
                view = view.at(build, since)
            elif since < build.revision and time.monotonic() > self._seen_at + SETTLING_SECONDS:
                view, is_whole = view.at(build, since), True
            else:
                return view
            self._view = view.in_memory(self._workers) if self.warm else view
            self._settled, self._seen_at = build.revision - (not is_whole), time.monotonic()
            return self._view
