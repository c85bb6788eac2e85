"""Blocks of rows spread over the machine's cores, or over a Dask cluster."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace

from graphrec.core.progress import SILENT, Progress
from graphrec.errors import InputError

Span = tuple[int, int]


@dataclass(frozen=True)
class Workers:
    """Blocks do not depend on the number of threads or machines, so neither do results."""

    threads: int | None = None
    progress: Progress = SILENT
    scheduler: str | None = None

    @property
    def count(self) -> int:
        if self.threads:
            return self.threads
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    @property
    def here(self) -> Workers:
        """For work that uses the database, or whose input costs more to send than to work on."""
        return replace(self, scheduler=None) if self.scheduler else self

    def map_blocks[Result](
        self, description: str, work: Callable[[int, int], Result], total: int, block: int = 512
    ) -> list[Result]:
        """Call `work(first, stop)` over the range of `total`, and at least once."""
        return list(self.stream_blocks(description, work, total, block))

    def stream_blocks[Result](
        self, description: str, work: Callable[[int, int], Result], total: int, block: int = 512
    ) -> Generator[Result]:
        """The same results one by one, for a caller who need not hold them all."""
        if total <= block:
            yield work(0, total)
            return
        spans = [(first, min(first + block, total)) for first in range(0, total, block)]
        spread = self._on_dask if self.scheduler else self._in_threads
        with (
            self.progress.task(description, total) as advance,
            closing(spread(work, spans)) as done,
        ):
            for (first, stop), result in zip(spans, done, strict=True):
                yield result
                advance(stop - first)

    def map_jobs[Result](
        self, work: Callable[[int, int], Result], spans: Sequence[Span]
    ) -> Iterator[Result]:
        """For jobs with blocks of their own: one by one here, and side by side on a cluster."""
        if self.scheduler and len(spans) > 1:
            return self._on_dask(work, spans)
        return (work(*span) for span in spans)

    def _in_threads[Result](
        self, work: Callable[[int, int], Result], spans: Sequence[Span]
    ) -> Generator[Result]:
        pool = ThreadPoolExecutor(self.count)
        try:
            yield from pool.map(lambda span: work(*span), spans)
        finally:
            pool.shutdown(cancel_futures=True)

    def _on_dask[Result](
        self, work: Callable[[int, int], Result], spans: Sequence[Span]
    ) -> Generator[Result]:
        try:
            from graphrec.core.remote import map_on_dask
        except ImportError:
            raise InputError(
                "A scheduler needs Dask. Run `pip install 'graphrec[dask]'`."
            ) from None
        return map_on_dask(str(self.scheduler), work, spans)
