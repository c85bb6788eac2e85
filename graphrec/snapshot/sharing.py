"""One copy of what is in memory, for all the workers of a service.

The first to read a build publishes it, and so does the first to merge changes into it. The others
adopt that, and read only what has changed since.
"""

from contextlib import AbstractContextManager
from typing import NamedTuple

from graphrec.core.exchange import Exchange
from graphrec.snapshot.overlay import OverlayModel
from graphrec.snapshot.users import Users
from graphrec.store.current import Build, read_current
from graphrec.store.database import Database


class Contents(NamedTuple):
    """They have every change up to the revision `settled`, and some or all up to the build's."""

    build: Build
    settled: int
    model: OverlayModel
    users: Users

    def has_arrays_of(self, other: Contents) -> bool:
        is_same_model = self.model.base.tables is other.model.base.tables
        return is_same_model and self.users.packed is other.users.packed

    def is_after(self, other: Contents) -> bool:
        return (self.build.revision, self.settled) > (other.build.revision, other.settled)


class Sharing:
    """One worker's part in it, for one build at a time."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._version = -1
        self._shared: Contents | None = None

    @property
    def has_news(self) -> bool:
        return self._version != self._exchange.version

    def opening(self) -> AbstractContextManager[object]:
        """Around the first reading of a build, which the others wait for and do not repeat."""
        self._version, self._shared = -1, None
        return self._exchange.lock("opening")

    def news(self, database: Database, build: Build) -> tuple[Contents | None, Build]:
        """What another has published of this build since the last call, and the build as it now
        stands, which is no older than that.
        """
        if not self.has_news:
            return None, build
        with self._exchange.lock():
            self._version, found = self._exchange.version, self._exchange.fetch()
        if found is None or found.build.identity != build.identity:
            return None, build
        now = read_current(database)
        # A graph that was restored has gone back.
        if now.identity != build.identity or now.revision < found.build.revision:
            return None, build
        self._shared = found
        return found, now

    def offer(self, own: Contents) -> Contents | None:
        """The same in shared arrays, or None if there is no call to publish it.

        Only what is later is published, or workers who read the same change again would never stop.
        """
        if self._shared and (own.has_arrays_of(self._shared) or not own.is_after(self._shared)):
            return None
        with self._exchange.lock():
            if self._shared and self.has_news:  # another was quicker
                return None
            self._shared = self._exchange.publish(own)
            self._version = self._exchange.version
        return self._shared
