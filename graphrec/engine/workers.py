"""Blocks of rows spread over the machine's cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from graphrec.progress import SILENT, Progress

Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """Blocks do not depend on the number of threads, so neither do results."""

    threads: int | None = None
    progress: Progress = SILENT

    @property
    def count(self) -> int:
        if self.threads:
            return self.threads
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def map_blocks(
        self, description: str, work: Callable[[int, int], Result], total: int, block: int = 512
    ) -> list[Result]:
        """Call `work(first, stop)` over the range of `total`, and at least once."""
        firsts = range(0, max(total, 1), block)
        if len(firsts) == 1:
            return [work(0, total)]
        results = []
        pool = ThreadPoolExecutor(self.count)
        try:
            with self.progress.task(description, total) as advance:
                done = pool.map(lambda first: work(first, min(first + block, total)), firsts)
                for first, result in zip(firsts, done, strict=True):
                    results.append(result)
                    advance(min(block, total - first))
        finally:
            pool.shutdown(cancel_futures=True)
        return results
