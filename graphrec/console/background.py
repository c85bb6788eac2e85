"""Work on the whole shop, which is done apart from requests and kept for later ones."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from math import inf
from typing import Any

# A request waits so long for a first result, and so long for a newer one or for its turn.
WAIT_SECONDS, BRIEF_SECONDS = 1.5, 0.5
# A result is kept for this many times as long as it took, whatever has changed.
REST_FACTOR = 20
MOST_KEPT = 200


class PendingError(Exception):
    """The result is not there yet. The page asks again."""


@dataclass
class _Job:
    version: Hashable
    earlier: Future[Any] | None
    future: Future[Any] = field(default_factory=Future)
    rests_until: float = inf

    def run(self, work: Callable[[], Any]) -> None:
        began = time.monotonic()
        try:
            self.future.set_result(work())
        except Exception as error:  # a request raises it
            self.future.set_exception(error)
        self.rests_until = began + (time.monotonic() - began) * (1 + REST_FACTOR)


class Background:
    """One job of each kind runs at a time. Results name users by key, so that none is shown after
    they are forgotten.
    """

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, Hashable], _Job] = {}
        self._running: dict[str, Future[Any]] = {}
        self._lock = threading.Lock()

    def result[Result](
        self, kind: str, key: Hashable, version: Hashable, work: Callable[[], Result]
    ) -> Result:
        """While that of a new `version` is worked out, the one before stands in."""
        if (kind, key) not in self._jobs and (running := self._running.get(kind)):
            wait([running], BRIEF_SECONDS)
        with self._lock:
            job = self._jobs.get((kind, key))
            if job is None or (job.version != version and time.monotonic() > job.rests_until):
                job = self._start(kind, key, version, work) or job
        if job is None:
            raise PendingError
        wait([job.future], BRIEF_SECONDS if job.earlier else WAIT_SECONDS)
        if (future := job.future if job.future.done() else job.earlier) is None:
            raise PendingError
        if future.exception():  # the next request tries again
            with self._lock:
                self._jobs.pop((kind, key), None)
        result: Result = future.result()
        return result

    def _start(
        self, kind: str, key: Hashable, version: Hashable, work: Callable[[], Any]
    ) -> _Job | None:
        if kind in self._running and not self._running[kind].done():
            return None
        before = self._jobs.pop((kind, key), None)
        if len(self._jobs) >= MOST_KEPT:
            del self._jobs[next(iter(self._jobs))]
        earlier = before.future if before and not before.future.exception() else None
        job = self._jobs[kind, key] = _Job(version, earlier)
        self._running[kind] = job.future
        # An executor's threads would hold up the end of the service.
        threading.Thread(target=job.run, args=[work], name="graphrec console", daemon=True).start()
        return job
