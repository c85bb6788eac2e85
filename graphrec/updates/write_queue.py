"""One thread that makes small writes in their order of arrival, with group commit."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from itertools import takewhile
from math import inf
from typing import Any

from graphrec.core.interrupts import uninterrupted
from graphrec.errors import BusyError

MOST_WAITING = 1000
STALL_SECONDS = 5
# The queue is crowded for so long after so many jobs have waited together.
CROWD, CROWDED_SECONDS = 12, 0.1


@dataclass(eq=False)
class _Write:
    work: Callable[[Sequence[Any]], Sequence[Any]]
    job: Any
    future: Future[Any] = field(default_factory=Future)
    context: Context = field(default_factory=copy_context)


class WriteQueue:
    """A write whose future is cancelled in time is never made. The thread ends when it is idle."""

    def __init__(self) -> None:
        self._waiting: list[_Write] = []
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._began_at = inf
        self._refused_at = -inf
        self._crowded_at = -inf

    def submit[Result](self, write: Callable[[], Result]) -> Future[Result]:
        return self.submit_grouped(lambda _: [write()], None)

    def submit_grouped[Job, Result](
        self, work: Callable[[Sequence[Job]], Sequence[Result | Exception]], job: Job
    ) -> Future[Result]:
        """Jobs that wait together for the same `work` share a call, which gives each one's result
        or fault.
        """
        write = _Write(work, job)
        if threading.current_thread() is self._thread:  # it would wait for itself
            self._run([write])
        else:
            self._enqueue(write)
        return write.future

    @uninterrupted  # Ctrl-C could leave the lock held, or the thread half started
    def _enqueue(self, write: _Write) -> None:
        with self._lock:
            if len(self._waiting) >= MOST_WAITING:
                raise BusyError(f"{MOST_WAITING:,} writes are waiting already. Try again.")
            self._waiting.append(write)
            if self._thread is None:
                self._thread = threading.Thread(
                    target=self._drain, name="graphrec writer", daemon=True
                )
                self._thread.start()

    def is_stalled(self) -> bool:
        """Whether a write has been running for long, or the latest just failed to get a lock."""
        now = time.monotonic()
        return now - self._began_at > STALL_SECONDS or now - self._refused_at < STALL_SECONDS

    def is_crowded(self) -> bool:
        return time.monotonic() - self._crowded_at < CROWDED_SECONDS

    def _drain(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._thread = None
                    return
                group = self._take_group()
            if group:
                self._began_at = time.monotonic()
                self._run(group)
                self._began_at = inf

    def _take_group(self) -> list[_Write]:
        """It ends at the first write of another kind, which none may overtake."""
        work = self._waiting[0].work
        group = list(takewhile(lambda write: write.work == work, self._waiting))
        del self._waiting[: len(group)]
        if len(group) >= CROWD:
            self._crowded_at = time.monotonic()
        return [write for write in group if write.future.set_running_or_notify_cancel()]

    def _run(self, group: list[_Write]) -> None:
        first = group[0]
        try:
            results = first.context.run(first.work, [write.job for write in group])
        except BaseException as error:
            if isinstance(error, BusyError):
                self._refused_at = time.monotonic()
            for write in group:
                write.future.set_exception(error)
        else:
            self._refused_at = -inf
            for write, result in zip(group, results, strict=True):
                if isinstance(result, Exception):
                    write.future.set_exception(result)
                else:
                    write.future.set_result(result)
