"""What all calls share: the connection, the settings and the view of the build."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self, TypeVar

from graphrec.connection import Connection
from graphrec.engine.workers import Workers
from graphrec.errors import InputError, NoBuildError
from graphrec.live.gathering import Gathering
from graphrec.live.updates import Updates
from graphrec.progress import Progress
from graphrec.results import FeedbackReport, Health, Status
from graphrec.settings import make_settings

if TYPE_CHECKING:
    from graphrec.live.feedback import Verdict
    from graphrec.serving.follower import Follower
    from graphrec.serving.viewer import Viewer
    from graphrec.serving.views import View

Result = TypeVar("Result")


class Session:
    def __init__(self, connection: Connection, settings: Mapping[str, Any], progress: Progress):
        self._connection = connection
        self._settings = dict(settings)
        checked = make_settings(settings)
        self._workers = Workers(checked.threads, progress, checked.scheduler)
        self._viewer: Viewer | None = None
        self._follower: Follower | None = None
        self._warm = False
        self._updates = Updates(self._settings, self._workers)
        self._single_events: Gathering[Verdict, FeedbackReport] = Gathering()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the connection. A home's server keeps running, and a driver of yours stays open."""
        self._stop_following()
        self._connection.close()
        self._viewer = None

    def status(self) -> Status:
        from graphrec.store.current import read_counts

        database = self._connection.existing()
        counts = read_counts(database) if database else {}
        return Status(**counts, uri=self._connection.uri, browser=self._connection.browser)

    def warm(self, follow: bool = False) -> None:
        """Hold the whole graph in memory from now on. Others' changes arrive within a second.

        With `follow`, a thread fetches them, and lists keep coming while the server is down.
        """
        self._stop_following()
        self._warm, self._viewer = True, None
        if follow:
            from graphrec.serving.follower import Follower

            self._connection.loaded()
            self._follower = Follower(self._connection, self._settings, self._workers)
        else:
            self._read(lambda view: view)

    def health(self) -> Health:
        """After `warm(follow=True)`: whether lists and writes work. It asks the server nothing."""
        if self._follower is None:
            raise InputError("Call warm(follow=True) first.")
        return self._follower.health()

    def _read(self, read: "Callable[[View], Result]") -> Result:
        if self._follower:
            return self._follower.reading(read)
        if (database := self._connection.existing()) is None:
            raise NoBuildError(
                f"There is no build yet, and no data. {self._connection.way_to_data}"
            )
        if (viewer := self._viewer) is None or viewer.database is not database:
            from graphrec.serving.viewer import Viewer

            viewer = self._viewer = Viewer(database, self._settings, self._workers, self._warm)
        return viewer.reading(read)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """The next request sees what this object has written, even if answered from memory."""
        try:
            yield
        finally:
            if self._viewer:
                self._viewer.expect_news()
        if self._follower:
            self._follower.await_news()

    def _stop_following(self) -> None:
        if self._follower:
            self._follower.stop()
        self._follower = None
