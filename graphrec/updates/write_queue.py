"""One thread that makes small writes in their order of arrival, with group commit."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from math import inf
from typing import Any

from graphrec.core.interrupts import uninterrupted
from graphrec.errors import BusyError

MOST_WAITING = 1000
STALL_SECONDS = 5
# The queue is crowded once so many commits in a row have left others waiting, with so many rows
# under way in all.
CROWDED_TURNS, CROWD = 4, 20
# A commit costs as much as ten events do. So one waits this long for as many jobs as were under
# way at the last, which a lone caller never has to. Any beyond enough gather meanwhile.
GATHER_SECONDS, ENOUGH = 0.04, 16
MOST_ROWS = 2000
IDLE_SECONDS = 0.25


@dataclass(eq=False)
class _Write:
    work: Callable[[Sequence[Any]], Sequence[Any]]
    job: Any
    rows: int
    future: Future[Any] = field(default_factory=Future)
    context: Context = field(default_factory=copy_context)


class WriteQueue:
    """A write whose future is cancelled in time is never made. The thread ends when it is idle."""

    def __init__(self) -> None:
        self._waiting: list[_Write] = []
        self._lock = threading.Lock()
        self._arrived = threading.Condition(self._lock)
        self._expected = 1
        self._thread: threading.Thread | None = None
        self._began_at = inf
        self._refused_at = -inf
        self._crowded_turns = 0

    def submit[Result](self, write: Callable[[], Result]) -> Future[Result]:
        return self.submit_grouped(lambda _: [write()], None)

    def submit_grouped[Job, Result](
        self, work: Callable[[Sequence[Job]], Sequence[Result | Exception]], job: Job, rows: int = 1
    ) -> Future[Result]:
        """Jobs that wait together for the same `work` share a call, which gives each one's result
        or fault.
        """
        write = _Write(work, job, rows)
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
            if len(self._waiting) in (1, self._expected):
                self._arrived.notify()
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
        return self._crowded_turns >= CROWDED_TURNS

    def _drain(self) -> None:
        group: list[_Write] = []
        while True:
            with self._lock:
                self._expected = min(len(group) + len(self._waiting), ENOUGH)
                rows = sum(write.rows for write in (*group, *self._waiting))
                has_crowd = bool(self._waiting) and rows >= CROWD
                self._crowded_turns = self._crowded_turns + 1 if has_crowd else 0
                group = []
                if not self._arrived.wait_for(lambda: self._waiting, IDLE_SECONDS):
                    self._thread = None
                    return
                self._arrived.wait_for(self._has_gathered, GATHER_SECONDS)
                group = self._take_group()
            if group:
                self._began_at = time.monotonic()
                self._run(group)
                self._began_at = inf

    def _has_gathered(self) -> bool:
        waiting = self._waiting
        return len(waiting) >= self._expected or waiting[-1].work != waiting[0].work

    def _take_group(self) -> list[_Write]:
        """It ends at the first write of another kind, which none may overtake."""
        group, rows = [], 0
        for write in self._waiting:
            if write.work != self._waiting[0].work or rows >= MOST_ROWS:
                break
            group.append(write)
            rows += write.rows
        del self._waiting[: len(group)]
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
