"""Taking turns with other processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from graphrec.core.progress import Progress


@contextmanager
def exclusively(path: Path, progress: Progress, waiting: str) -> Iterator[None]:
    """Hold a lock that dies with its process, and explain any wait for it."""
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        progress.note(waiting)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
