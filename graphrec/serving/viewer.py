"""Keeps a view of the current build up to date."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from graphrec.engine.workers import Workers
from graphrec.errors import DatabaseError
from graphrec.serving.views import MemoryView, View
from graphrec.settings import SearchSettings, make_settings
from graphrec.store.database import Database
from graphrec.store.models import Current, StoredModel, read_current

Result = TypeVar("Result")

# A view in memory asks the server for news no more often than this.
NEWS_SECONDS = 1.0


class Viewer:
    """`settings` are the user's. Those of the search override the build's."""

    def __init__(
        self, database: Database, settings: Mapping[str, Any], workers: Workers, warm: bool
    ) -> None:
        self.database, self.warm, self._workers = database, warm, workers
        self._own = {k: v for k, v in settings.items() if k in SearchSettings.model_fields}
        self._view: View | None = None
        self._fresh_until = 0.0
        self._lock = threading.Lock()

    def expect_news(self) -> None:
        self._fresh_until = 0.0

    def reading(self, read: Callable[[View], Result]) -> Result:
        """Run `read` on one build. A transaction is no snapshot, so a switch means a rerun."""
        if isinstance(view := self._view, MemoryView) and time.monotonic() < self._fresh_until:
            return read(view)
        while True:
            build, fresh_until = read_current(self.database), time.monotonic() + NEWS_SECONDS
            try:
                result = read(self._view_of(build))
            except DatabaseError:
                if read_current(self.database).identity == build.identity:
                    raise
            else:
                if read_current(self.database).identity == build.identity:
                    self._fresh_until = fresh_until
                    return result

    def _view_of(self, build: Current) -> View:
        with self._lock:
            view = self._view
            if view is None or view.stored.identity != build.identity:
                self._view = view = None  # the old model's memory goes before the new one's comes
                settings = make_settings(build.settings, self._own)
                view = View(StoredModel(self.database, build), settings, build.revision)
            elif view.revision < build.revision:
                view = view.at(build.revision)
            self._view = view.in_memory(self._workers) if self.warm else view
            return self._view
